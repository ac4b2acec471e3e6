package pack

import (
	"io/fs"
	"os"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/preset"
)

// maxNestedEntries bounds the search, since a folder of packs may be the root of a whole project.
const maxNestedEntries = 10_000

// A nestedFile is a YAML or JSON file in a subfolder, as it was last read.
type nestedFile struct {
	info   os.FileInfo
	isPack bool
}

// Unloaded has a warning for each pack in a subfolder, where it is not loaded. It follows a load.
func (s *Source) Unloaded() []packfile.Problem {
	earlier := s.nested
	s.nested = map[string]nestedFile{}
	isBaseline := s.baselineTest()
	var warnings []packfile.Problem
	for _, path := range s.nestedFiles() {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || s.refersTo(path) {
			continue
		}
		file := earlier[path]
		if !packfile.SameVersion(file.info, info) {
			file = nestedFile{info, looksLikePack(path)}
		}
		s.nested[path] = file
		if file.isPack && !isBaseline(path) && !s.loads(path, info) {
			warnings = append(warnings, packfile.Problem{
				Position: packfile.Position{File: path, Line: 1, Column: 1},
				Message:  "this pack is in a subfolder, so it is not loaded; move it up, or give its folder with --pack too",
				Warning:  true,
			})
		}
	}
	return warnings
}

// loads reports whether a file is loaded all the same: by another of the Paths, or through a link.
func (s *Source) loads(path string, info os.FileInfo) bool {
	if s.compiled[path] != nil {
		return true
	}
	for _, file := range s.compiled {
		if len(file.stamps) > 0 && file.stamps[0].IsOf(info) {
			return true
		}
	}
	return false
}

func looksLikePack(path string) bool {
	file, err := packfile.Open(path)
	if err != nil || file.Root == nil {
		return false
	}
	return slices.ContainsFunc([]string{"policy", "policies"}, func(key string) bool {
		blocks := file.Root.Child(key)
		return blocks != nil && blocks.IsMapping()
	})
}

// nestedFiles lists the files below the folders, level by level. It leaves out
// hidden folders, such as a ConfigMap's ..data.
func (s *Source) nestedFiles() (files []string) {
	var queue []string
	for _, path := range s.Paths {
		if isFolder(path) {
			queue = append(queue, path)
		}
	}
	roots := len(queue)
	seen := 0
	for i := 0; i < len(queue) && seen < maxNestedEntries; i++ {
		isNested := i >= roots
		entries, _ := os.ReadDir(queue[i]) // what cannot be read draws no warning
		seen += len(entries)
		for _, entry := range entries {
			path := preset.Join(queue[i], entry.Name())
			// A ConfigMap's subfolders are links. Deeper links could make a circle.
			mayLinkToFolder := !isNested && entry.Type()&fs.ModeSymlink != 0 && !mayBePack(entry.Name())
			switch {
			case strings.HasPrefix(entry.Name(), "."):
			case entry.IsDir(), mayLinkToFolder && isFolder(path):
				queue = append(queue, path)
			case isNested && mayBePack(entry.Name()):
				files = append(files, path)
			}
		}
	}
	return files
}
