package engine

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
)

// describeProposals gives a model's calls what the response does not say of them.
func describeProposals(s *subject) {
	if sources := protocol.StoredSources(s.target.Normal); sources != nil {
		describeEarlierTurn(s, sources)
	}
	for i := range s.input.Calls {
		call := &s.input.Calls[i]
		if kind, isBuiltin := strings.CutPrefix(call.Name, tool.BuiltinPrefix); isBuiltin {
			call.AddOtherNames(kind)
		}
	}
}

// describeEarlierTurn makes up for the missing offer, where proposals are
// fetched after their turn. The pack's declarations stand in for it.
func describeEarlierTurn(s *subject, sources []string) {
	chain := s.pack.Chain()
	// Under enforce_at: proposal, an undeclared tool may have been offered, and this is where it is stopped.
	if !chain.DefersToProposals() && slices.ContainsFunc(sources, chain.Declares) {
		s.input.StoredTools = true
	}

	s.input.Calls = slices.Clone(s.input.Calls)
	for i := range s.input.Calls {
		call := &s.input.Calls[i]
		called := call.Name
		if offered := protocol.OfferedAs(called); offered != "" && !chain.Declares(called) {
			if chain.Declares(offered) {
				call.Name = offered
			}
			call.AddOtherNames(called, offered)
		}
		// Nothing shows which version of a vendor's tool was offered, so a rule for any of them applies.
		for _, name := range append([]string{call.Name}, call.OtherNames...) {
			call.AddOtherNames(chain.TypesOf(name)...)
		}
	}
}
