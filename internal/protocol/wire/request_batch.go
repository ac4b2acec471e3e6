package wire

import "toolgate.example/toolgate/internal/tool"

// Batch reads a list of requests, each by itself or under "params". Thousands
// of them may offer the same few tools, so an offer counts only where it is first made.
func (r *RequestReader) Batch(list Value, at string) {
	seen := offerSet{}
	for i, request := range list.Objects() {
		if r.Err() != nil {
			return
		}
		here := Child(list, at, i)
		before := len(r.Found.Tools)
		r.Wrapped(request, "params", here)
		r.Inner(request, here)
		if !r.Source.ListsRepeats {
			kept := seen.keepNew(r.Found.Tools[before:])
			r.Found.OmitsRepeats = r.Found.OmitsRepeats || before+kept < len(r.Found.Tools)
			r.Found.Tools = r.Found.Tools[:before+kept]
		}
	}
}

// An offerSet holds, for the text of an entry, the names that it has offered.
type offerSet map[string]map[string]bool

// keepNew moves the tools that are not in the set to the front, adds them to it, and counts them.
func (s offerSet) keepNew(tools []tool.Tool) (kept int) {
	var entry string
	var names map[string]bool
	for _, offered := range tools {
		// One long entry may hold many tools, and is hashed once for them all.
		if names == nil || offered.Entry != entry {
			entry = offered.Entry
			if s[entry] == nil {
				s[entry] = map[string]bool{}
			}
			names = s[entry]
		}
		// Two namespaces in one entry may hold the same name, which their other names tell apart.
		name := offered.Name
		for _, other := range offered.OtherNames {
			name += "\n" + other
		}
		if !names[name] {
			names[name] = true
			tools[kept] = offered
			kept++
		}
	}
	clear(tools[kept:])
	return kept
}
