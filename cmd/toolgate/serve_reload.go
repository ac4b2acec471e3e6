package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
)

// A reloader keeps an engine's packs in step with their files.
type reloader struct {
	*serveCommand
	source    *pack.Source
	engine    *engine.Engine
	observers *observers
	reported  string // identifies the failure that stands, if one does
}

// loadReady fails also for packs whose secrets are unset.
func loadReady(source *pack.Source, inForce []*pack.Pack) ([]*pack.Pack, error) {
	packs, err := source.Load(inForce)
	for _, p := range packs {
		if err := p.Ready(); err != nil {
			return nil, err
		}
	}
	return packs, err
}

func (r *reloader) load() (apply func() bool) {
	packs, err := loadReady(r.source, r.engine.Packs())
	return func() bool {
		if err != nil {
			r.fail(err.Error(), err)
			return true
		}
		return r.apply(packs)
	}
}

// apply returns false if the store could not be opened, which no file will cure.
func (r *reloader) apply(packs []*pack.Pack) bool {
	content := contentOf(packs)
	if content == contentOf(r.engine.Packs()) && r.reported == "" {
		return true
	}
	if err := r.engine.Reload(packs); err != nil {
		r.fail(content, err)
		return false
	}
	r.reported = ""
	r.observers.showPacks(r.engine)
	r.observers.metrics.Reloaded(nil)
	printWarnings(r.observers.errors, packs)
	if err := r.checkAdmin(r.observers.errors, r.engine); err != nil {
		fmt.Fprintln(r.observers.errors, "toolgate: warning:", err)
	}
	fmt.Fprintln(r.observers.errors, "toolgate: reloaded", content)
	tuneCollector(int(r.MaxInFlight))
	return true
}

func (r *reloader) fail(failure string, err error) {
	if failure != r.reported {
		r.reported = failure
		r.observers.metrics.Reloaded(err)
		fmt.Fprintf(r.observers.errors, "toolgate: the reload failed, and the last good packs go on serving:\n%v\n", err)
	}
}

func contentOf(packs []*pack.Pack) string {
	names := make([]string, len(packs))
	for i, p := range packs {
		names[i] = fmt.Sprintf("%s (%s)", p.Label(), p.Digest())
	}
	return strings.Join(names, ", ")
}

// canReread is false if one of the files is a pipe, as a shell's <(...) is.
func canReread(files []string) bool {
	return !slices.ContainsFunc(files, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.Mode().IsRegular() && !info.IsDir()
	})
}
