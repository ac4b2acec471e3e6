package engine

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
)

// reliesOnStoredTools reports whether the model may call tools that an allowed
// request does not show, so that only denied_tools applies to their names.
//
// It is false if the request also offers an undeclared tool that is left to be
// judged when it is called, because that call could not be told from theirs.
func reliesOnStoredTools(request *tool.Input, outcome *tool.Outcome) bool {
	isStored := func(offered tool.Tool) bool { return strings.HasPrefix(offered.Name, tool.StoredPrefix) }
	if !slices.ContainsFunc(request.Tools, isStored) {
		return false
	}
	judged := map[string]bool{}
	for i := range outcome.Findings {
		judged[outcome.Findings[i].Tool] = true
	}
	return !slices.ContainsFunc(outcome.Details.UndeclaredTools, func(name string) bool { return !judged[name] })
}

// describeEarlierTurn makes up for the missing offer, where proposals are
// fetched after their turn. The pack's declarations stand in for it.
func describeEarlierTurn(s *subject) {
	sources := protocol.StoredSources(s.target.Normal)
	if sources == nil {
		return
	}
	chain := s.pack.Chain()
	// Under enforce_at: proposal, an undeclared tool may have been offered, and this is where it is stopped.
	if !chain.DefersToProposals() && slices.ContainsFunc(sources, chain.Declares) {
		s.input.StoredTools = true
	}

	s.input.Calls = slices.Clone(s.input.Calls)
	for i := range s.input.Calls {
		call := &s.input.Calls[i]
		offered := protocol.OfferedAs(call.Name)
		if offered != "" && chain.Declares(offered) && !chain.Declares(call.Name) {
			call.OtherNames = append(slices.Clip(call.OtherNames), call.Name)
			call.Name = offered
		}
	}
}
