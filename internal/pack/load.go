package pack

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
)

// A LoadError says that packs were read, and are not valid.
type LoadError struct {
	// Problems are all the errors and warnings, as "file:line:col: message".
	Problems []string
}

func (e *LoadError) Error() string { return strings.Join(e.Problems, "\n") }

// Load compiles the packs at the paths, each a YAML or JSON file, a folder of
// them, or preset:NAME. Where any is not valid, the error is a [*LoadError].
func Load(paths ...string) ([]*Pack, error) { return (&Source{Paths: paths}).load() }

func (s *Source) load() ([]*Pack, error) {
	var packs []*Pack
	var problems []packfile.Problem
	for _, path := range s.Paths {
		loaded, err := s.loadPath(path)
		if err != nil {
			return nil, err
		}
		for _, one := range loaded {
			if one.pack != nil {
				one.pack.compare(one.file, packs)
				one.pack.warnings = one.file.Problems
				packs = append(packs, one.pack)
			}
			problems = append(problems, one.file.Problems...)
		}
	}
	if slices.ContainsFunc(problems, func(p packfile.Problem) bool { return !p.Warning }) {
		return nil, &LoadError{describe(problems)}
	}
	if len(packs) == 0 {
		return nil, fmt.Errorf("there is no pack in %s; a pack is a .yaml, .yml or .json file", strings.Join(s.Paths, ", "))
	}
	return packs, nil
}

type loadedFile struct {
	file *packfile.File
	pack *Pack // nil if the file could not be parsed
}

func (s *Source) loadFile(path string) (loadedFile, error) {
	file, err := packfile.Open(path)
	if err != nil || file.Root == nil {
		return loadedFile{file: file}, err
	}
	pack := compile(file)
	s.referenced = append(s.referenced, file.Sources[1:]...)
	return loadedFile{file, pack}, nil
}

func (s *Source) loadPath(path string) ([]loadedFile, error) {
	if !isFolder(path) {
		one, err := s.loadFile(path)
		return []loadedFile{one}, err
	}
	files, err := packsIn(path)
	var loaded []loadedFile
	var referenced []string
	for _, file := range files {
		one, failure := s.loadFile(file)
		err = errors.Join(err, failure)
		if failure == nil {
			loaded = append(loaded, one)
			referenced = append(referenced, one.file.Sources[1:]...)
		}
	}
	// Schemas, keys and sample requests live beside packs.
	return slices.DeleteFunc(loaded, func(one loadedFile) bool {
		return slices.Contains(referenced, one.file.Path) || isOtherJSON(one.file)
	}), err
}

func isOtherJSON(file *packfile.File) bool {
	return strings.EqualFold(filepath.Ext(file.Path), ".json") && file.Root != nil &&
		!slices.ContainsFunc([]string{"policy", "policies", "pack", "match"}, func(key string) bool { return file.Root.Child(key) != nil })
}

// compare records where p clashes with the packs before it.
func (p *Pack) compare(file *packfile.File, earlier []*Pack) {
	for _, other := range earlier {
		if other.name == p.name {
			file.Errorf(p.position, "%s also has a pack named %q; rename one", other.position.File, p.name)
		} else if p.match.equals(other.match) {
			file.Warnf(p.position, "pack %q has the same match, so only the `pack` context extension can choose between them", other.name)
		}
	}
}

func describe(problems []packfile.Problem) []string {
	problems = slices.Clone(problems)
	slices.SortStableFunc(problems, func(a, b packfile.Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = problem.String()
	}
	return slices.Compact(lines)
}
