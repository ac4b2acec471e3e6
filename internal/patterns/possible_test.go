package patterns_test

import (
	"regexp"
	"testing"

	"toolgate.example/toolgate/internal/patterns"
)

func TestCanMatch(t *testing.T) {
	for expression, want := range map[string]bool{
		``: true, `^a$`: true, `a*^b`: true, `a$b?`: true, `a$b|c`: true, `(?m)a$\nb`: true, `rm \$HOME`: true,
		`rm $HOME`: false, `a^b`: false, `(a$)+.`: false, `[^\x00-\x{10FFFF}]`: false,
	} {
		if got := patterns.CanMatch(regexp.MustCompile(expression)); got != want {
			t.Errorf("%s: got %v", expression, got)
		}
	}
}
