package schema

import "strconv"

// Lacks reports whether the schema lists the members at some level of a path,
// and not the one that the path takes. A list may be passed without a step.
func (s *Schema) Lacks(steps []string) bool {
	nodes := []*node{s.root}
	for _, step := range steps {
		if _, notIndex := strconv.Atoi(step); notIndex == nil || step == "#" {
			continue
		}
		here := placeOf(nodes, nil)
		for _, n := range here {
			here = append(here, placeOf(appendForIndex(nil, n, 0), nil)...)
		}
		lists := false
		nodes = nil
		for _, n := range here {
			lists = lists || len(n.Properties) > 0
			nodes = appendForKey(nodes, n, step)
		}
		if len(nodes) == 0 {
			return lists && !here.declares(step)
		}
	}
	return false
}
