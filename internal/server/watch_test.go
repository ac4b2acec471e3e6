package server

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// watched loads its files, and records the texts that were applied.
type watched struct {
	Watch
	t       *testing.T
	dir     string
	names   []string
	during  func() // the next load
	failing bool
	texts   []string
}

func newWatched(t *testing.T) *watched {
	w := &watched{t: t, dir: t.TempDir(), names: []string{"pack"}}
	w.Files = func() (paths []string) {
		for _, name := range w.names {
			paths = append(paths, filepath.Join(w.dir, name))
		}
		return paths
	}
	w.Load = func() func() bool {
		text := ""
		for _, path := range w.Files() {
			data, _ := os.ReadFile(path)
			text += string(data)
		}
		if w.during != nil {
			w.during()
			w.during = nil
		}
		return func() bool {
			w.texts = append(w.texts, text)
			return !w.failing
		}
	}
	return w
}

func (w *watched) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *watched) write(name, text string) {
	w.must(os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600))
}

func (w *watched) wantAfter(looks int, texts ...string) {
	w.t.Helper()
	for range looks {
		w.look()
	}
	if !slices.Equal(w.texts, texts) {
		w.t.Fatalf("applied %q, want %q", w.texts, texts)
	}
	w.texts = nil
}

func TestAFileThatIsStillGrowingIsNotLoaded(t *testing.T) {
	w := newWatched(t)
	for _, text := range []string{"w", "wh", "who", "whole"} {
		w.write("pack", text)
		w.wantAfter(1)
	}
	w.wantAfter(5, "whole")
}

func TestALoadDuringAChangeIsDiscarded(t *testing.T) {
	w := newWatched(t)
	w.write("pack", "old")
	w.during = func() { w.write("pack", "newer") }
	w.wantAfter(5, "newer")
}

func TestAFileThatALoadFindsMustRestToo(t *testing.T) {
	w := newWatched(t)
	w.write("pack", "pack ")
	w.during = func() { w.names = append(w.names, "schema") }
	w.wantAfter(2)
	w.write("schema", "schema")
	w.wantAfter(5, "pack schema")
}

func TestASwapForAFileOfTheSameSizeAndTimeIsSeen(t *testing.T) {
	w := newWatched(t)
	for _, text := range []string{"one", "two"} {
		w.write("next", text)
		w.must(os.Chtimes(filepath.Join(w.dir, "next"), time.Time{}, time.Unix(1, 0)))
		w.must(os.Rename(filepath.Join(w.dir, "next"), filepath.Join(w.dir, "pack")))
		w.wantAfter(5, text)
	}
}

func TestAFailureThatMayPassIsTriedAgain(t *testing.T) {
	w := newWatched(t)
	w.write("pack", "p")
	w.failing = true
	w.wantAfter(3, "p", "p")
	w.failing = false
	w.wantAfter(5, "p")
}

func TestAFirstLoadIsRepeatedOnlyIfItsFilesMoved(t *testing.T) {
	for content, want := range map[string]int{"": 0, "changed while it was loaded": 1} {
		path := filepath.Join(t.TempDir(), "pack.yaml")
		loads := 0
		w := Watch{Files: func() []string { return []string{path} }, Load: func() func() bool { loads++; return func() bool { return true } }}
		w.Begin()
		if content != "" && os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal("the file could not be written")
		}
		for range 3 {
			w.look()
		}
		if loads != want {
			t.Errorf("%q: %d loads", content, loads)
		}
	}
}
