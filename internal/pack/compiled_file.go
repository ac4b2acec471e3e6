package pack

import (
	"path/filepath"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
)

// A compiledFile is what one file held when it was last read.
type compiledFile struct {
	path        string
	pack        *Pack // nil if there is an error
	err         error
	isOtherJSON bool
	references  []string
	stamps      []packfile.Stamp // of the file and its references
}

func compileFile(path string) *compiledFile {
	file, err := packfile.Open(path)
	if err != nil {
		return &compiledFile{path: path, err: err}
	}
	compiled := &compiledFile{path: path, isOtherJSON: isOtherJSON(file)}
	if file.Root != nil {
		compiled.pack = compile(file)
		compiled.pack.path = path
		compiled.pack.references = file.Sources[1:]
		compiled.pack.warnings = file.Problems
	}
	compiled.references = file.Sources[1:]
	compiled.stamps = file.Stamps
	if compiled.pack == nil || file.HasErrors() {
		compiled.pack = nil
		compiled.err = &LoadError{describe(file.Problems)}
	}
	return compiled
}

func (f *compiledFile) isCurrent(reread bool) bool {
	for i := range f.stamps {
		if !f.stamps[i].IsCurrent(reread) {
			return false
		}
	}
	return len(f.stamps) > 0
}

func isOtherJSON(file *packfile.File) bool {
	return strings.EqualFold(filepath.Ext(file.Path), ".json") && file.Root != nil &&
		!slices.ContainsFunc([]string{"policy", "policies", "pack", "match"}, func(key string) bool { return file.Root.Child(key) != nil })
}
