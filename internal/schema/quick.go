package schema

import (
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

// This file is a short cut for the commonest assertions, on which the library
// allocates for every value. BenchmarkAssertions shows what it saves, and a
// property test holds it equal to the library.

// hasUncommonKeyword reports whether a has an assertion that quickCheck does not know.
func hasUncommonKeyword(a *jsonschema.Schema) bool {
	onAnyValue := a.Constant != nil || a.Enum != nil
	onObjects := a.MinProperties != unset || a.MaxProperties != unset || a.RegexProperties || len(a.DependentRequired) > 0
	onText := a.Pattern != nil || a.ContentEncoding != "" || a.ContentMediaType != ""
	return onAnyValue || onObjects || onText || a.UniqueItems || a.MultipleOf != nil
}

// quickCheck gives the library's verdict on n's assertions, where it can do so without allocating.
func (n *node) quickCheck(value strictjson.Tree) (passes, decided bool) {
	a := n.assertions
	switch value := value.(type) {
	case object:
		passes = n.allowsType("object") && hasAll(value, a.Required)
	case []strictjson.Tree:
		passes = n.allowsType("array") && isBetween(a.MinItems, len(value), a.MaxItems)
	case string:
		passes = n.allowsType("string") && n.allowsLength(value)
	case json.Number:
		passes, decided = n.quickCheckNumber(value)
		if !decided {
			return false, false
		}
	case bool:
		passes = n.allowsType("boolean")
	default:
		passes = n.allowsType("null")
	}
	if !passes || (n.format != nil && !n.format(value)) {
		return false, true
	}
	return true, !n.needsLibrary
}

func (n *node) allowsType(name string) bool {
	return len(n.assertions.Types) == 0 || slices.Contains(n.assertions.Types, name)
}

func hasAll(members object, names []string) bool {
	for _, name := range names {
		if _, present := members[name]; !present {
			return false
		}
	}
	return true
}

func (n *node) allowsLength(text string) bool {
	a := n.assertions
	if a.MinLength == unset && a.MaxLength == unset {
		return true
	}
	return isBetween(a.MinLength, utf8.RuneCountInString(text), a.MaxLength)
}

func isBetween(least, count, most int) bool {
	return least <= count && (most == unset || count <= most)
}

// quickCheckNumber leaves fractions and large numbers to the library's exact arithmetic.
func (n *node) quickCheckNumber(text json.Number) (passes, decided bool) {
	a := n.assertions
	allowsFractions := n.allowsType("number")
	if !allowsFractions && !n.allowsType("integer") {
		return false, true
	}
	bounds := [...]*big.Rat{a.Minimum, a.ExclusiveMinimum, a.Maximum, a.ExclusiveMaximum}
	if allowsFractions && bounds == [4]*big.Rat{} {
		return true, true
	}
	number, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || slices.ContainsFunc(bounds[:], needsExactArithmetic) {
		return false, false
	}
	tooLow := (a.Minimum != nil && number < a.Minimum.Num().Int64()) ||
		(a.ExclusiveMinimum != nil && number <= a.ExclusiveMinimum.Num().Int64())
	tooHigh := (a.Maximum != nil && number > a.Maximum.Num().Int64()) ||
		(a.ExclusiveMaximum != nil && number >= a.ExclusiveMaximum.Num().Int64())
	return !tooLow && !tooHigh, true
}

func needsExactArithmetic(bound *big.Rat) bool {
	return bound != nil && (!bound.IsInt() || !bound.Num().IsInt64())
}
