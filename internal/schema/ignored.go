package schema

import "slices"

// Ignored lists the keys of an object that can have any value, or be absent, without changing its verdict.
func (s *Schema) Ignored(members object) []string {
	here := expand([]*node{s.root}, members)
	if slices.ContainsFunc(here, (*node).looksAtAllMembers) {
		return nil
	}
	var ignored []string
	for key := range members {
		if len(here.forKey(key)) == 0 && !here.declares(key) {
			ignored = append(ignored, key)
		}
	}
	return ignored
}

func (n *node) looksAtAllMembers() bool {
	a := n.assertions
	counts := a.MinProperties != unset || a.MaxProperties != unset
	relates := len(n.dependents) > 0 || len(a.DependentRequired) > 0
	return counts || relates || n.enum != nil || n.constant != nil || n.propertyNames != nil
}
