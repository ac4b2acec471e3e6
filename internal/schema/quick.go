package schema

import (
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/strictjson"
)

// quickSteps is far below maxSteps, so that the quick way accepts nothing too costly.
const quickSteps = 1000

// A quick check accepts most valid calls with no allocation. It never refuses:
// what it does not accept, for whatever reason, goes to the library.
type quick struct{ steps int }

// isCommon reports whether accepts knows every keyword of n.
func isCommon(n *node) bool {
	return n.Ref == nil && n.RecursiveRef == nil && n.DynamicRef == nil && n.Constant == nil && n.Enum == nil && n.Pattern == nil &&
		n.Not == nil && n.AllOf == nil && n.AnyOf == nil && n.OneOf == nil && n.If == nil && n.MinProperties < 0 && n.MaxProperties < 0 &&
		n.PropertyNames == nil && !n.RegexProperties && n.PatternProperties == nil && n.Dependencies == nil &&
		n.DependentRequired == nil && n.DependentSchemas == nil && n.UnevaluatedProperties == nil &&
		!n.UniqueItems && n.PrefixItems == nil && n.Contains == nil && n.UnevaluatedItems == nil &&
		n.ContentEncoding == "" && n.ContentMediaType == "" && n.MultipleOf == nil
}

func (q *quick) accepts(n *node, value strictjson.Tree) bool {
	q.steps++
	if q.steps > quickSteps || !isCommon(n) {
		return false
	}
	if n.Always != nil {
		return *n.Always
	}
	own := ownKeywordsOf(n)
	is := func(kind string) bool { return len(n.Types) == 0 || slices.Contains(n.Types, kind) }
	if text, isText := value.(string); isText {
		return is("string") && q.text(n, &own, text) && (n.Format == "" || (formats[n.Format] != nil && formats[n.Format](value)))
	}
	if own.enum != nil || own.constant != nil || own.unique {
		return false
	}
	switch value := value.(type) {
	case object:
		return is("object") && q.members(n, value)
	case []strictjson.Tree:
		return is("array") && q.items(n, value)
	case json.Number:
		return (is("integer") || is("number")) && isIntegerWithin(n, value)
	case bool:
		return is("boolean")
	}
	return is("null")
}

func (q *quick) text(n *node, own *ownKeywords, text string) bool {
	var scratch [64]byte
	for _, allowed := range [...]*choices{own.enum, own.constant} {
		if allowed != nil && !allowed.values[string(appendCanonicalText(scratch[:0], text))] {
			return false
		}
	}
	q.steps += len(text) / 1024
	return q.steps <= quickSteps &&
		((n.MinLength < 0 && n.MaxLength < 0) || isBetween(n.MinLength, utf8.RuneCountInString(text), n.MaxLength)) &&
		(own.pattern == nil || (own.pattern.linear != nil && own.pattern.linear.MatchString(text)))
}

func (q *quick) members(n *node, members object) bool {
	for _, name := range n.Required {
		if _, present := members[name]; !present {
			return false
		}
	}
	for name, member := range members {
		below := n.Properties[name]
		if below == nil {
			below, _ = n.AdditionalProperties.(*node)
		}
		q.steps++
		if (below != nil && !q.accepts(below, member)) || (below == nil && n.AdditionalProperties == false) {
			return false
		}
	}
	return q.steps <= quickSteps
}

func (q *quick) items(n *node, items []strictjson.Tree) bool {
	below, isOne := n.Items.(*node)
	if !isOne {
		below = n.Items2020
	}
	q.steps += len(items)
	if q.steps > quickSteps || (n.Items != nil && !isOne) || !isBetween(n.MinItems, len(items), n.MaxItems) {
		return false
	}
	return below == nil || !slices.ContainsFunc(items, func(item strictjson.Tree) bool { return !q.accepts(below, item) })
}

// isBetween takes a negative bound for none.
func isBetween(least, count, most int) bool { return least <= count && (most < 0 || count <= most) }

func isIntegerWithin(n *node, text json.Number) bool {
	number, err := strconv.ParseInt(string(text), 10, 64)
	holds := func(bound *big.Rat, compare func(int64) bool) bool {
		return bound == nil || (bound.IsInt() && bound.Num().IsInt64() && compare(bound.Num().Int64()))
	}
	return err == nil &&
		holds(n.Minimum, func(b int64) bool { return number >= b }) && holds(n.ExclusiveMinimum, func(b int64) bool { return number > b }) &&
		holds(n.Maximum, func(b int64) bool { return number <= b }) && holds(n.ExclusiveMaximum, func(b int64) bool { return number < b })
}
