package sensitive

import (
	"cmp"
	"slices"
	"strings"
)

// A finding is a match before overlaps are settled.
type finding struct {
	Match
	isGeneral bool // found by its place, so a service's kind says more
	isSplit   bool // began inside an escape, so the decoded text may know better
}

// maxFindings bounds the memory of one search. A value on a line with an escape is found twice.
const maxFindings = 200_000

// isFull is true once a search must stop. What it has found is then of no use.
func isFull(found []finding) bool { return len(found) > maxFindings }

func newFinding(text string, start, end int, kind, class string) finding {
	// The text may be a buffer that is used again.
	value := strings.Clone(text[start:end])
	return finding{Match: Match{Start: start, End: end, Kind: kind, Class: class, Value: value}}
}

func mergeByClass(found []finding) []finding {
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(a.Class, b.Class) })
	var merged []finding
	for len(found) > 0 {
		n := 1
		for n < len(found) && found[n].Class == found[0].Class {
			n++
		}
		merged = append(merged, merge(found[:n])...)
		found = found[n:]
	}
	return merged
}

// merge sorts findings and joins those that overlap. Of equal spans the earlier one stays.
func merge(found []finding) []finding {
	slices.SortStableFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	merged := found[:0]
	for _, f := range found {
		if len(merged) == 0 || f.Start >= merged[len(merged)-1].End {
			merged = append(merged, f)
			continue
		}
		last := &merged[len(merged)-1]
		isSame := f.Start == last.Start && f.End == last.End
		mark := outerQuote(last.Quote, f.Quote)
		switch {
		case last.isSplit && f.End >= last.End:
			*last = f
		case isSame && last.isGeneral && !f.isGeneral && f.Class == Secrets:
			*last = f
		default:
			last.End = max(last.End, f.End)
		}
		if isSame {
			last.Quote = mark
		}
	}
	return merged
}
