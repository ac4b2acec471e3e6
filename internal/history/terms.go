package history

import (
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// A term is the hash of what a search may ask for: an id, the value of a field,
// or the values of two fields. Pairs keep a search quick where two common
// values seldom meet. The index lists the blocks that have each term, so a
// collision costs only a needless read.
type term = int64

// The fields, those that narrow a search most coming first.
const (
	fieldCaller = iota
	fieldTool
	fieldRule
	fieldCode
	fieldShadow
	fieldPack
	fieldVerdict
	fieldID
)

// A value is a field's value, hashed.
type value struct {
	field int
	hash  uint64
}

const hashMultiplier = 0x9E3779B97F4A7C15

func appendValues(values []value, field int, texts ...string) []value {
	for _, text := range texts {
		if text != "" {
			values = append(values, value{field, xxhash.Sum64String(text)*hashMultiplier + uint64(field)}) //nolint:gosec // a small constant
		}
	}
	return values
}

// toTerm keeps 47 bits, which SQLite stores in six bytes.
func toTerm(hash uint64) term { return term((hash * hashMultiplier) >> 17) } //nolint:gosec // it fits

func pairTerm(a, b value) term { return toTerm(a.hash*hashMultiplier ^ b.hash) }

func idTerm(id string) term { return toTerm(xxhash.Sum64String(id) + fieldID) }

// values returns the fields' values, in the order of the fields.
func (r *Row) values(values []value) []value {
	values = appendValues(values, fieldCaller, r.Caller)
	values = appendValues(values, fieldTool, r.Tools...)
	values = appendValues(values, fieldRule, r.Rules...)
	values = appendValues(values, fieldRule, r.ShadowRules...)
	values = appendValues(values, fieldCode, string(r.Code))
	if r.ShadowVerdict != "" {
		values = appendValues(values, fieldShadow, "shadow")
	}
	values = appendValues(values, fieldPack, r.Pack)
	return appendValues(values, fieldVerdict, string(r.Verdict))
}

// terms returns what a block must have to hold a match, the most telling first.
func (f *Filter) terms() []term {
	sought := Row{Caller: f.Caller, Tools: []string{f.Tool}, Rules: []string{f.Rule}, Code: f.Code, Pack: f.Pack, Verdict: f.Verdict}
	if f.Shadow {
		sought.ShadowVerdict = "any"
	}
	values := sought.values(nil)
	if len(values) == 1 {
		return []term{toTerm(values[0].hash)}
	}
	return appendPairs(nil, values)
}

func appendPairs(terms []term, values []value) []term {
	nextField := 0 // where the values of a later field start
	for _, first := range values {
		for nextField < len(values) && values[nextField].field <= first.field {
			nextField++
		}
		for _, second := range values[nextField:] {
			terms = append(terms, pairTerm(first, second))
		}
	}
	return terms
}

// termsOf returns the distinct terms of rows, in order.
func termsOf(rows []Row) []term {
	var terms []term
	var values []value
	seen := map[uint64]bool{} // most rows repeat the values of an earlier one
	for i := range rows {
		for _, id := range rows[i].ids() {
			terms = append(terms, idTerm(id))
		}
		values = rows[i].values(values[:0])
		var all uint64
		for _, v := range values {
			all = all*hashMultiplier + v.hash
		}
		if seen[all] {
			continue
		}
		seen[all] = true
		for _, v := range values {
			terms = append(terms, toTerm(v.hash))
		}
		terms = appendPairs(terms, values)
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// jsonArray is the argument of [Dialect.numbers].
func jsonArray(numbers []int64) string {
	out := append(make([]byte, 0, 16*len(numbers)+2), '[')
	for i, n := range numbers {
		if i > 0 {
			out = append(out, ',')
		}
		out = strconv.AppendInt(out, n, 10)
	}
	return string(append(out, ']'))
}
