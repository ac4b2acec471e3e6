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

	referenced []string // by the last load, valid or not
}

// Load is [Load] for the Paths. The new packs share the keys that those in force
// have fetched, so that a reload does not depend on an issuer being up.
func (s *Source) Load(inForce []*Pack) ([]*Pack, error) {
	s.referenced = nil
	packs, err := s.load()
	for _, pack := range packs {
		for _, old := range inForce {
			pack.callers.ShareKeys(old.callers.Identifier)
		}
	}
	return packs, err
}

// Files lists what to watch: the packs that are there now, and all that the last
// load referred to. Some may be missing. Presets are left out: they never change.
func (s *Source) Files() []string {
	files := slices.Clone(s.referenced)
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
