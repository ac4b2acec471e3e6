package patterns_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/patterns"
)

func TestTheShortCutChangesNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"key", "KEY", "\u212Aey", "ask", "a\u017Fk", "sk-", "é", "drop", " ", "ke", "y", "@@@", "```", "\n", "12", "-", "3"}
	operators := []string{"|", "?", "*", "+", "{0,2}", "{2}", "(?i)", `\s+`, "[a-k]", "^", "$", "(", ")", "(?:", ")", `\d{2}`, `\d`, ".", "[^k]", `\b`}
	pick := func(from []string, most int) (text string) {
		for range 1 + random.IntN(most) {
			text += from[random.IntN(len(from))]
		}
		return text
	}
	matches := 0
	for range 1500 {
		var set patterns.Set
		var plain []*regexp.Regexp
		for len(plain) < 8 {
			if expression, err := regexp.Compile(pick(slices.Concat(words, operators), 6)); err == nil {
				plain = append(plain, expression)
				set.Add(expression)
			}
		}
		for range 40 {
			text := pick(words, 6)
			var want []int
			for i, expression := range plain {
				if expression.MatchString(text) {
					want = append(want, i)
				}
			}
			if got := slices.Sorted(set.Matching(t.Context(), text)); !slices.Equal(got, want) || (len(want) > 0 && len(text) < set.Shortest()) {
				t.Fatalf("%q under %q: got %v, want %v", text, plain, got, want)
			}
			matches += len(want)
		}
	}
	if matches < 1000 {
		t.Errorf("only %d matches were tried", matches)
	}
}

func BenchmarkSet(b *testing.B) {
	text := strings.Repeat("The quick brown fox jumps over the lazy dog. ", 1500)
	expression := regexp.MustCompile(`(?i)drop\s+table`)
	var set patterns.Set
	set.Add(expression)
	b.Run("regexp", func(b *testing.B) {
		for b.Loop() {
			expression.MatchString(text)
		}
	})
	b.Run("set", func(b *testing.B) {
		for b.Loop() {
			for range set.Matching(b.Context(), text) {
				b.Fatal("a match")
			}
		}
	})
}
