package glob

import "slices"

// An Index finds the few of many patterns that may match a name, by how they
// start and end. Each pattern is filed under a number. The zero value is empty.
type Index struct {
	exact   map[string][]int
	byEnds  map[ends][]int
	lengths []endLengths // those that occur in byEnds
}

// ends are the text before a pattern's first star, and after its last.
type ends struct{ prefix, suffix string }

type endLengths struct{ prefix, suffix int }

// Add files a pattern. Numbers must come in rising order, and may repeat.
func (x *Index) Add(p Pattern, number int) {
	if x.exact == nil {
		x.exact = map[string][]int{}
		x.byEnds = map[ends][]int{}
	}
	if p.IsExact() {
		x.exact[p[0]] = append(x.exact[p[0]], number)
		return
	}
	key := ends{p[0], p[len(p)-1]}
	x.byEnds[key] = append(x.byEnds[key], number)
	lengths := endLengths{len(key.prefix), len(key.suffix)}
	if !slices.Contains(x.lengths, lengths) {
		x.lengths = append(x.lengths, lengths)
	}
}

// Find appends sorted lists of numbers, which between them have every pattern
// that matches one of the names. The caller must not change them.
func (x *Index) Find(lists [][]int, names ...string) [][]int {
	for _, name := range names {
		if numbers := x.exact[name]; numbers != nil {
			lists = append(lists, numbers)
		}
		for _, length := range x.lengths {
			if length.prefix+length.suffix > len(name) {
				continue
			}
			key := ends{name[:length.prefix], name[len(name)-length.suffix:]}
			if numbers := x.byEnds[key]; numbers != nil {
				lists = append(lists, numbers)
			}
		}
	}
	return lists
}
