package harness

import (
	"regexp"
	"testing"
)

// Edit changes a copy of a configuration. Pattern is a regular
// expression that must match exactly once, so that no test goes on passing
// against a setting that it failed to change. With may use ${1}.
type Edit struct{ Pattern, With string }

// Set gives a key that has a line of its own another value.
func Set(key, value string) Edit {
	return Edit{`(?m)^( *` + key + `:) .*$`, "${1} " + value}
}

// Before adds one line of YAML as the sibling of a key.
func Before(key, line string) Edit {
	return Edit{`(?m)^( *)` + key + `:`, "${1}" + line + "\n${0}"}
}

// Edited returns a file's text after the edits.
func Edited(t testing.TB, path string, edits ...Edit) string {
	t.Helper()
	text := ReadFile(t, path)
	for _, edit := range edits {
		pattern := regexp.MustCompile(edit.Pattern)
		if n := len(pattern.FindAllString(text, -1)); n != 1 {
			t.Fatalf("%s matches %s %d times, want once", edit.Pattern, path, n)
		}
		text = pattern.ReplaceAllString(text, edit.With)
	}
	return text
}
