package schema

import (
	"fmt"
	"strconv"
)

// Warnings lists what compiles and is enforced, but is probably not what the author meant.
func (s *Schema) Warnings() []Violation { return s.warnings }

// warnings lists the required names that additionalProperties forbids, so that no object can pass.
func (g *graph) warnings() []Violation {
	var warnings []Violation
	for compiled, n := range g.nodes {
		for i, name := range compiled.Required {
			below := n.appendForKey(nil, name)
			if len(below) == 1 && below[0] == n.additionalProperties && below[0].never {
				warnings = append(warnings, g.locate(compiled, Violation{
					Pointer: "/required/" + strconv.Itoa(i),
					Message: fmt.Sprintf("%q is required, and additionalProperties forbids it; check its spelling, or add it to properties", name),
				}))
			}
		}
	}
	return sortViolations(warnings)
}
