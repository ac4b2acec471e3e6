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
// pack or a test file is not valid, the error is a [*pack.LoadError].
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
	owner, err := ownerOf(path, packs)
	if err != nil {
		return nil, err
	}
	suite, err := loadSuite(owner, []string{path})
	if err != nil {
		return nil, err
	}
	suite.Partial = true
	return []*Suite{suite}, nil
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func isTestFile(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	hasSuffix := strings.HasSuffix(name, "_test.yaml") || strings.HasSuffix(name, "_test.yml")
	return hasSuffix && !strings.HasPrefix(name, ".")
}

// packsIn lists the packs in a folder, and not the schemas, keys and requests
// beside them. A YAML file that cannot be parsed counts as a pack, so that its
// tests go to no other. So does the file that the user named.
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

// ownerOf finds the pack that a test file belongs to: the one with the longest name that starts the file's.
func ownerOf(test string, packs []string) (string, error) {
	if len(packs) == 1 {
		return packs[0], nil
	}
	owner := ""
	for _, candidate := range packs {
		fits := strings.HasPrefix(stem(test), stem(candidate)+"_")
		isLongest := owner == "" || len(stem(candidate)) > len(stem(owner))
		if fits && isLongest {
			owner = candidate
		}
	}
	if owner == "" {
		return "", fmt.Errorf("%s belongs to none of the %d packs beside it; the tests of NAME.yaml are NAME_test.yaml and NAME_*_test.yaml", test, len(packs))
	}
	return owner, nil
}

// loadSuites loads the suites of the wanted packs, which are among all the packs of one folder.
func loadSuites(wanted, packs []string) (suites []*Suite, err error) {
	folder := filepath.Dir(wanted[0])
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	tests := map[string][]string{}
	for _, entry := range entries {
		test := filepath.Join(folder, entry.Name())
		if !isTestFile(test) {
			continue
		}
		owner, err := ownerOf(test, packs)
		if err != nil {
			return nil, err
		}
		tests[owner] = append(tests[owner], test)
	}
	for _, packPath := range wanted {
		suite, err := loadSuite(packPath, tests[packPath])
		if err != nil {
			return nil, err
		}
		suites = append(suites, suite)
	}
	return suites, nil
}

func loadSuite(packPath string, tests []string) (*Suite, error) {
	packs, err := pack.Load(packPath)
	if err != nil {
		return nil, err
	}
	suite := &Suite{Path: packPath, pack: packs[0], unreached: slices.Clone(packs[0].Rules())}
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
