package cases

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/packfile"
)

// Find loads the suites of a pack, a folder of packs, or one test file. Where a
// pack or a test file is not valid, the error is a [*policy.LoadError].
func Find(path string) ([]*Suite, error) {
	path = filepath.Clean(path)
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(path)
	if info.IsDir() {
		folder = path
		if _, err := pack.Load(folder); err != nil { // a broken pack must not pass for some other file
			return nil, err
		}
	}
	packs := packsIn(folder, path)
	switch {
	case info.IsDir():
		return loadSuites(packs, packs)
	case !isTestFile(path):
		return loadSuites([]string{path}, packs)
	}
	p, err := ownerOf(path, packs)
	if err != nil {
		return nil, err
	}
	suite, err := loadSuite(p, []string{path})
	if err != nil {
		return nil, err
	}
	suite.Partial = true
	return []*Suite{suite}, nil
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func isTestFile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return !strings.HasPrefix(name, ".") && (strings.HasSuffix(name, "_test.yaml") || strings.HasSuffix(name, "_test.yml"))
}

// packsIn leaves out the schemas, keys and requests beside packs. A file that
// cannot be parsed counts if it is YAML, so that its tests go to no other pack.
func packsIn(folder, named string) []string {
	packs := (&pack.Source{Paths: []string{folder}}).Files()
	packs = slices.DeleteFunc(packs, func(path string) bool {
		file, err := packfile.Open(path)
		if err != nil || file.Root == nil {
			return strings.EqualFold(filepath.Ext(path), ".json")
		}
		return file.Root.Child("policy") == nil
	})
	if named != folder && !isTestFile(named) && !slices.Contains(packs, named) {
		packs = append(packs, named)
	}
	return packs
}

func ownerOf(test string, packs []string) (owner string, err error) {
	if len(packs) == 1 {
		return packs[0], nil
	}
	for _, p := range packs {
		if strings.HasPrefix(stem(test), stem(p)+"_") && (owner == "" || len(stem(p)) > len(stem(owner))) {
			owner = p
		}
	}
	if owner == "" {
		err = fmt.Errorf("%s belongs to none of the %d packs beside it; the tests of NAME.yaml are NAME_test.yaml and NAME_*_test.yaml", test, len(packs))
	}
	return owner, err
}

func loadSuites(wanted, packs []string) (suites []*Suite, err error) {
	folder := filepath.Dir(wanted[0])
	tests := map[string][]string{}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if test := filepath.Join(folder, entry.Name()); isTestFile(test) {
			p, err := ownerOf(test, packs)
			if err != nil {
				return nil, err
			}
			tests[p] = append(tests[p], test)
		}
	}
	for _, p := range wanted {
		suite, err := loadSuite(p, tests[p])
		if err != nil {
			return nil, err
		}
		suites = append(suites, suite)
	}
	return suites, nil
}

func loadSuite(p string, tests []string) (*Suite, error) {
	packs, err := pack.Load(p)
	if err != nil {
		return nil, err
	}
	suite := &Suite{Path: p, pack: packs[0], unreached: slices.Clone(packs[0].Rules())}
	var problems []string
	for _, path := range tests {
		file, err := packfile.Open(path)
		if err != nil {
			return nil, err
		}
		loaded := load(file)
		suite.excuse(file, loaded.Unreachable)
		suite.files = append(suite.files, loadedFile{path, loaded})
		if !file.Empty {
			problems = append(problems, problemsOf(file)...)
		}
	}
	if len(problems) > 0 {
		return nil, &pack.LoadError{Problems: problems}
	}
	return suite, nil
}
