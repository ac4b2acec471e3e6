package patterns

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestALongTextMatchesAsAShortOneDoes(t *testing.T) {
	padding := strings.Repeat("é \xff\n", longText/4)
	for _, expression := range []string{`\brm\b`, `^rm`, `(?m)^rm$`, `rm$`, `(?i)RM -`, `r[a-z] -rf`, `é rm`} {
		pattern := regexp.MustCompile(expression)
		for _, text := range []string{padding, "rm" + padding, padding + "rm", padding + "farm -rf" + padding} {
			if got, want := Match(t.Context(), pattern, text), pattern.MatchString(text); got != want {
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

func TestASetGivesUpOnALongText(t *testing.T) {
	var set Set
	set.Add(regexp.MustCompile(`[xy]\d`))
	set.Add(regexp.MustCompile(`secret\d`))
	text := strings.Repeat("a", longText) + "x1 secret1"
	if got := slices.Sorted(set.Matching(t.Context(), text)); !slices.Equal(got, []int{0, 1}) {
		t.Errorf("with time, got %v", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := slices.Sorted(set.Matching(ctx, text)); got != nil {
		t.Errorf("given up, got %v", got)
	}
}
