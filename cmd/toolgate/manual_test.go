package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// project returns the text of each file with a suffix, by its path.
func project(t *testing.T, suffix string) map[string]string {
	texts := map[string]string{}
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != "../.." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(path, suffix) {
			var text []byte
			text, err = os.ReadFile(path) //nolint:gosec // the project's own files
			texts[path] = string(text)
		}
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("no %s files: %v", suffix, err)
	}
	return texts
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	pages := project(t, ".md")
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading := regexp.MustCompile(`(?m)^#+ (.*)`)
	dropped := regexp.MustCompile(`[^\w -]`)
	for path, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(path), match[1])
			if match[1] == "" {
				target = path
			}
			_, err := os.Stat(target)
			found := err == nil && match[2] == ""
			for _, title := range heading.FindAllStringSubmatch(pages[target], -1) {
				found = found || strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == match[2]
			}
			if !found {
				t.Errorf("%s: %s", path, match[0])
			}
		}
	}
}

func TestEveryTestThatTheManualNamesExists(t *testing.T) {
	var tests strings.Builder
	for _, text := range project(t, "_test.go") {
		tests.WriteString(text)
	}
	const testName = `((?:Test|Fuzz|Benchmark)[A-Z]\w+)`
	// In a page, a name without backquotes may be a pattern for -run.
	for suffix, pattern := range map[string]string{".md": "`" + testName + "`", "doc.go": `\b` + testName} {
		for path, text := range project(t, suffix) {
			for _, name := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
				if !strings.Contains(tests.String(), "func "+name[1]+"(") {
					t.Errorf("%s names %s", path, name[1])
				}
			}
		}
	}
}
