package agents

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// packageFolder returns the folder in which a package manager or runner works, or "" if the words have none.
func (l *Launch) packageFolder(words []string, dir string) string {
	usesPackages := slices.ContainsFunc(words, func(word string) bool {
		name := programName(word)
		runsScript := name == "node" && firstFlag(words, "--run") != ""
		return runsScript || slices.Contains(packageManagers, name) || slices.Contains(packageRunners, name)
	})
	if !usesPackages {
		return ""
	}
	return within(dir, cmp.Or(flagValue(words, "--prefix", "-C", "--dir", "--cwd", "--workspace", "-w"), "."))
}

// packageScripts returns the text of the scripts that the words name in the
// nearest package.json, with those that run before and after them.
func packageScripts(words []string, dir string) (texts []string) {
	for _, folder := range ancestors(dir) {
		path := filepath.Join(folder, "package.json")
		if _, err := os.Stat(path); err != nil {
			continue
		}
		var manifest struct{ Scripts map[string]string }
		_ = readJSON(path, &manifest) // the package manager reports a broken one, and runs nothing
		for _, word := range options(words) {
			name := strings.TrimPrefix(strings.TrimPrefix(word, "npm:"), "--run=")
			if text, has := manifest.Scripts[name]; has {
				texts = append(texts, manifest.Scripts["pre"+name], text, manifest.Scripts["post"+name])
			}
		}
		return texts
	}
	return nil
}

// namesPackageScript reports whether the last word is a script of package.json, as in yarn codex.
func (l *Launch) namesPackageScript(words []string) bool {
	dir := l.packageFolder(words, l.dir)
	return dir != "" && !startsPackage(words) && len(packageScripts(words[len(words)-1:], dir)) > 0
}

// startsPackage reports whether the words ask for a package's program, and so not for a script.
func startsPackage(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return word == "exec" || word == "dlx" || word == "x" || slices.Contains(packageRunners, programName(word))
	})
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
