package rules

import (
	"context"
	"regexp"
	"strings"
	"testing"
)

func TestALongTextMatchesAsAShortOneDoes(t *testing.T) {
	padding := strings.Repeat("é \xff\n", longText/4)
	for _, expression := range []string{`\brm\b`, `^rm`, `(?m)^rm$`, `rm$`, `(?i)RM -`, `r[a-z] -rf`, `é rm`} {
		pattern := regexp.MustCompile(expression)
		for _, text := range []string{padding, "rm" + padding, padding + "rm", padding + "farm -rf" + padding} {
			if got, want := matchUntil(t.Context(), pattern, text), pattern.MatchString(text); got != want {
				t.Errorf("%s: got %v, want %v", expression, got, want)
			}
		}
	}
}

func TestASearchStopsReadingOnceItsContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	reader := &interruptibleReader{ctx: ctx, text: strings.NewReader(strings.Repeat("a", longText))}
	regexp.MustCompile(`\bb`).MatchReader(reader)
	if reader.read > longText/10 {
		t.Errorf("%d characters were read", reader.read)
	}
}
