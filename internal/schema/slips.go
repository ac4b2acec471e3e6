package schema

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// restricting are the keywords whose loss lets more through. "if" and "not" are
// left out, since too many honest words are one letter from them.
var restricting = strings.Fields(`$ref $dynamicRef $recursiveRef type enum const format pattern minLength maxLength
	minimum maximum exclusiveMinimum exclusiveMaximum multipleOf allOf anyOf oneOf then else
	items prefixItems additionalItems unevaluatedItems minItems maxItems uniqueItems contains minContains maxContains
	required properties patternProperties additionalProperties unevaluatedProperties propertyNames
	minProperties maxProperties dependencies dependentRequired dependentSchemas`)

var lowerRestricting = strings.Fields(strings.ToLower(strings.Join(restricting, " ")))

// Slips lists what compiles, and is probably not what the author meant. It goes
// by the compiled nodes, so it never takes data or a property's name for a keyword.
func (s *Schema) Slips() (slips []Violation) {
	own, _, _ := strings.Cut(s.root.Location, "#")
	seen := map[*node]bool{}
	for pending := []*node{s.root}; len(pending) > 0; pending = pending[1:] {
		n := pending[0]
		if seen[n] {
			continue
		}
		seen[n] = true
		pending = appendEvery(pending, n)
		for _, slip := range slipsOf(n) {
			if escaped, isOwn := strings.CutPrefix(n.Location, own+"#"); isOwn {
				pointer, _ := url.PathUnescape(escaped)
				slip.Pointer = pointer + slip.Pointer
			} else {
				slip = Violation{Message: "in " + strings.TrimSuffix(strings.TrimPrefix(n.Location, folder), "#") + ", " + slip.Message}
			}
			slips = append(slips, slip)
		}
	}
	slices.SortFunc(slips, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Pointer, b.Pointer), cmp.Compare(a.Message, b.Message))
	})
	return slips
}

func slipsOf(n *node) (slips []Violation) {
	if found := ownKeywordsOf(n).misspelt; found != nil {
		slips = slices.Clone(*found)
	}
	for i, name := range n.Required {
		if n.AdditionalProperties == false && len(n.PatternProperties) == 0 && n.Properties[name] == nil {
			slips = append(slips, Violation{"/required/" + strconv.Itoa(i),
				fmt.Sprintf("%q is required, and additionalProperties forbids it; check its spelling, or add it to properties", name)})
		}
	}
	return slips
}

// misspellings returns nil if there are none.
func misspellings(keywords object) *[]Violation {
	var found []Violation
	for word := range keywords {
		if meant := meantKeyword(word); meant != "" {
			found = append(found, Violation{strictjson.Step(word), fmt.Sprintf("the unknown keyword %q is ignored; did you mean %q?", word, meant)})
		}
	}
	if found == nil {
		return nil
	}
	return &found
}

// meantKeyword is stricter than the suggestions for a pack's keys, since vendors add keywords of their own.
func meantKeyword(word string) (meant string) {
	if strings.HasPrefix(word, "x-") || slices.Contains(restricting, word) {
		return ""
	}
	word = strings.ReplaceAll(strings.ToLower(word), "_", "")
	most := 0 // letters in common
	for i, keyword := range lowerRestricting {
		if length := difference(word, keyword); length <= (len(keyword)-1)/3 && len(keyword)-length > most {
			meant = restricting[i]
			most = len(keyword) - length
		}
	}
	return meant
}

// difference is the length of the stretch in which two words differ. Two swapped letters count as one.
func difference(a, b string) int {
	for a != "" && b != "" && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	if len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0] {
		return 1
	}
	return max(len(a), len(b))
}
