package pack

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/preset"
)

// A Source is the files and folders from which a server loads its packs, again
// and again. It is for one goroutine at a time.
type Source struct {
	Paths []string
	// Baseline, if set, is the file of the pack whose rules apply to every request.
	Baseline string

	compiled   map[string]*compiledFile // by the last load
	referenced []string                 // by the last load, valid or not
	reread     bool
	nested     map[string]nestedFile

	baselineErr error // at the last load
}

// Reread has the next load read even the files that look unchanged.
func (s *Source) Reread() { s.reread = true }

// Files lists what to watch: the packs that are there now, and all that the last
// load referred to. Some may be missing. Presets are left out: they never change.
func (s *Source) Files() []string {
	files := slices.Clone(s.referenced)
	if s.Baseline != "" {
		files = append(files, s.Baseline)
	}
	for _, path := range s.Paths {
		if isFolder(path) {
			inside, _ := packsIn(path) // a load says why not
			files = append(files, inside...)
		} else {
			files = append(files, path)
		}
	}
	files = slices.DeleteFunc(files, preset.Is)
	slices.Sort(files)
	return slices.Compact(files)
}

// read returns the files that are meant as packs, and whether any is still being
// written. A folder that cannot be read counts as one such file.
func (s *Source) read(inForce []*Pack, byPath map[string]*Pack, limits Limits) (files []*compiledFile, isMoving bool) {
	earlier := s.compiled
	s.compiled = make(map[string]*compiledFile, len(earlier))
	var found []*compiledFile
	for _, path := range s.Paths {
		paths, err := s.list(path)
		if err != nil {
			files = append(files, &compiledFile{path: path, err: err})
		}
		for _, path := range paths {
			found = append(found, s.compileIfChanged(path, earlier[path], inForce))
		}
	}
	s.reread = false
	// Only now that all are read, so that a swap of the whole folder shows in each.
	for _, file := range found {
		s.referenced = append(s.referenced, file.references...)
		if file != earlier[file.path] && !limits.areAtRest(file.path, file.references) {
			isMoving = true
			file = earlier[file.path]
		}
		if file != nil {
			s.compiled[file.path] = file
			s.referenced = append(s.referenced, file.references...)
			files = append(files, file)
		}
	}
	for path := range byPath {
		hasJustGone := s.compiled[path] == nil && !limits.areAtRest(path, nil)
		isMoving = isMoving || hasJustGone
	}
	return s.withoutOtherFiles(files, byPath), isMoving
}

func (s *Source) compileIfChanged(path string, earlier *compiledFile, inForce []*Pack) *compiledFile {
	if earlier != nil && earlier.isCurrent(s.reread) {
		return earlier
	}
	file := compileFile(path)
	if file.pack != nil {
		shareKeys(file.pack, inForce)
	}
	return file
}

// list returns the files that one of the Paths stands for.
func (s *Source) list(path string) ([]string, error) {
	if !isFolder(path) {
		return []string{path}, nil
	}
	paths, err := packsIn(path)
	return slices.DeleteFunc(paths, s.baselineTest()), err
}

// baselineTest returns a function that knows the baseline's file by any of its paths.
func (s *Source) baselineTest() func(path string) bool {
	baseline, err := os.Stat(s.Baseline)
	return func(path string) bool {
		if err != nil {
			return path == filepath.Clean(s.Baseline)
		}
		info, err := os.Stat(path)
		return err == nil && os.SameFile(info, baseline)
	}
}

// withoutOtherFiles drops the schemas, keys and sample requests that live beside
// packs. A pack is never one of those, or a team could remove another's by naming it.
func (s *Source) withoutOtherFiles(files []*compiledFile, byPath map[string]*Pack) []*compiledFile {
	for _, file := range files {
		if old := byPath[file.path]; old != nil && file.pack == nil {
			s.referenced = append(s.referenced, old.references...)
		}
	}
	slices.Sort(s.referenced)
	return slices.DeleteFunc(files, func(file *compiledFile) bool {
		isPack := file.pack != nil || byPath[file.path] != nil || slices.Contains(s.Paths, file.path)
		return !isPack && (file.isOtherJSON || s.refersTo(file.path))
	})
}

func (s *Source) refersTo(path string) bool {
	_, found := slices.BinarySearch(s.referenced, path)
	return found
}

func isFolder(path string) bool {
	if preset.Is(path) {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func packsIn(folder string) (paths []string, err error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if mayBePack(entry.Name()) && !entry.IsDir() {
			paths = append(paths, preset.Join(folder, entry.Name()))
		}
	}
	return paths, err
}

// mayBePack leaves out hidden files, which a mounted ConfigMap has, and tests.
func mayBePack(name string) bool {
	extension := filepath.Ext(name)
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(extension)) &&
		!strings.HasPrefix(name, ".") && !strings.HasSuffix(name, "_test"+extension)
}
