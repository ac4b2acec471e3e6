package dialect

// inlineBatch reads a list of wrapped requests. Thousands of them may offer
// the same few tools, so an offer counts only where it is first made.
func (r *Reader) inlineBatch(list value, at string, depth int) {
	seen := offers{}
	for i, item := range list.Objects() {
		if r.fault != nil {
			return
		}
		here := child(list, at, i)
		before := len(r.found.Tools)
		r.wrapped(item, "params", here, depth)
		r.request(item, here, depth+1)
		r.found.Tools = r.found.Tools[:before+seen.keepNew(r.found.Tools[before:])]
	}
}

// offers holds the names that each entry has offered.
type offers map[string]map[string]bool

// keepNew moves the tools that o has not seen to the front, and counts them.
func (o offers) keepNew(tools []Tool) (kept int) {
	var entry string
	var names map[string]bool
	for _, tool := range tools {
		// One long entry may hold many tools, and is hashed once for them all.
		if names == nil || tool.Entry != entry {
			entry = tool.Entry
			if o[entry] == nil {
				o[entry] = map[string]bool{}
			}
			names = o[entry]
		}
		if !names[tool.Name] {
			names[tool.Name] = true
			tools[kept] = tool
			kept++
		}
	}
	clear(tools[kept:])
	return kept
}
