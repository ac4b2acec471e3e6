package glob_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/glob"
)

func TestMatchAgreesWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(pieces ...string) (text string) {
		for range random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	translate := strings.NewReplacer(`\*`, `\*`, `*`, `.*`, `\`, `\\`, `.`, `\.`)
	matches := 0
	for range 2000 {
		pattern := text("a", "a", "é", ".", "*", "*", `\`)
		oracle := regexp.MustCompile(`(?s)^` + translate.Replace(pattern) + `$`)
		var table glob.Table[int]
		table.Add(pattern, 0)
		for range 50 {
			name := text("a", "a", "a", "A", "é", ".", "*", `\`, "\n")
			want := oracle.MatchString(name)
			if glob.New(pattern).Match(name) != want || table.Has(name) != want {
				t.Fatalf("%q on %q: want %v", pattern, name, want)
			}
			if want {
				matches++
			}
		}
	}
	if matches < 5000 {
		t.Errorf("only %d cases matched", matches)
	}
}

func TestTableYieldsExactNamesFirst(t *testing.T) {
	var table glob.Table[int]
	for i, pattern := range []string{"*", "docs_read", "sql*", "docs_*", "docs_read"} {
		table.Add(pattern, i)
	}
	var got []int
	for _, entry := range table.Matching("docs_read") {
		got = append(got, entry)
	}
	if want := []int{1, 4, 0, 3}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSpecificity(t *testing.T) {
	rising := []string{"*", "d*", "docs_*_all", `\*`}
	for i, pattern := range rising[1:] {
		if glob.New(pattern).Specificity() <= glob.New(rising[i]).Specificity() {
			t.Errorf("%q is no more specific than %q", pattern, rising[i])
		}
	}
}
