package glob

import "iter"

// A Table finds the entries whose patterns match a name. Exact names cost one
// lookup, however many there are. The zero Table is empty.
type Table[T any] struct {
	exact map[string][]row[T]
	wild  []row[T]
}

type row[T any] struct {
	pattern Pattern
	entry   T
}

// Add files entry under a pattern.
func (t *Table[T]) Add(text string, entry T) {
	added := row[T]{New(text), entry}
	if !added.pattern.IsExact() {
		t.wild = append(t.wild, added)
		return
	}
	if t.exact == nil {
		t.exact = map[string][]row[T]{}
	}
	name := added.pattern[0]
	t.exact[name] = append(t.exact[name], added)
}

// Matching yields each entry that applies to name, exact ones first.
func (t *Table[T]) Matching(name string) iter.Seq2[Pattern, T] {
	return func(yield func(Pattern, T) bool) {
		for _, found := range t.exact[name] {
			if !yield(found.pattern, found.entry) {
				return
			}
		}
		for _, candidate := range t.wild {
			if candidate.pattern.Match(name) && !yield(candidate.pattern, candidate.entry) {
				return
			}
		}
	}
}

// All yields every pattern, in no order.
func (t *Table[T]) All() iter.Seq[Pattern] {
	return func(yield func(Pattern) bool) {
		for _, rows := range t.exact {
			if !yield(rows[0].pattern) {
				return
			}
		}
		for _, candidate := range t.wild {
			if !yield(candidate.pattern) {
				return
			}
		}
	}
}

// Has reports whether any entry applies to name.
func (t *Table[T]) Has(name string) bool {
	for range t.Matching(name) {
		return true
	}
	return false
}
