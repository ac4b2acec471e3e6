package schema

import (
	"slices"
	"strconv"
)

// Lacks reports whether the schema lists the members at some level of a path,
// and not the one that the path takes. A list may be passed without a step.
func (s *Schema) Lacks(steps []string) bool {
	nodes := []*node{s.root}
	for _, step := range steps {
		if isIndex(step) {
			continue
		}
		here := expand(nodes, nil)
		here = append(here, expand(here.forIndex(0), nil)...)
		// A member that can only be refused is as good as absent.
		nodes = slices.DeleteFunc(here.forKey(step), func(n *node) bool { return n.never })
		if len(nodes) == 0 {
			listsMembers := slices.ContainsFunc(here, func(n *node) bool { return len(n.properties) > 0 })
			return listsMembers && !here.declares(step)
		}
	}
	return false
}

func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil || step == "#"
}
