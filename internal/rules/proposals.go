package rules

import (
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// proposalSettings is the key by which an approval or a budget covers a model's calls.
type proposalSettings struct {
	Proposals packfile.At[bool] `key:"proposals" about:"Whether a model's calls count too. By default they do under enforce_at: proposal, remove_from_offer and run."`
}

// A coverage says when an entry that keeps state applies to proposals.
type coverage int

const (
	coversNever coverage = iota
	coversOwnTools
	coversAlways
)

// coverage compiles an entry's key, and demands the stage for it.
func (l *Loader) coverage(written proposalSettings, by *source, info *Info) coverage {
	info.Stages = []decision.Stage{decision.StageProposal}
	switch {
	case written.Proposals.Or(l.agentRunsTools):
		info.require(decision.StageProposal, by)
		return coversAlways
	case written.Proposals.IsSet():
		return coversNever
	default:
		info.OwnToolsMode = max(info.OwnToolsMode, by.mode())
		return coversOwnTools
	}
}

func (c coverage) coversProposals(ownTools bool) bool {
	return c == coversAlways || (c == coversOwnTools && ownTools)
}

// coversCallsOf reports whether the entry applies to a message's calls.
func (c coverage) coversCallsOf(in *tool.Input) bool {
	return in.Stage != decision.StageProposal || c.coversProposals(in.OwnTools)
}

// hidesProposals reports whether a request offers tools to a model whose answer will not be seen.
func hidesProposals(in *tool.Input) bool {
	return in.Stage == decision.StageOffer && in.Prompts && !in.SeesProposals && in.ResultUnavailable != ""
}

// unseenProposal refuses an offer, since the calls to the tool would pass without their state.
func (s *source) unseenProposal(offered *tool.Tool, cause string) decision.Finding {
	return s.finding(decision.ResponseUnavailable, offered.Name, offered.Path(),
		"a model's calls to %s cannot be held: %s; or give the entry at %s proposals: false", tool.Quoted(offered.Name), cause, s.place)
}

// ProposalMode is [Chain.StageMode] for a model's calls. ownTools says that the
// way in knows the agent to run its own tools.
func (c *Chain) ProposalMode(ownTools bool) StageMode {
	if ownTools {
		return max(c.stageModes[decision.StageProposal], c.ownToolsMode)
	}
	return c.stageModes[decision.StageProposal]
}
