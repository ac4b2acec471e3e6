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

// A proposalEntry is the part of an approval or a budget that says where it applies.
type proposalEntry struct {
	source
	coverage coverage
	about    string // a few words, and its tools
}

// proposalEntry also demands the proposals that the entry covers.
func (l *Loader) proposalEntry(about string, written Entry, settings proposalSettings, info *Info) proposalEntry {
	entry := proposalEntry{source: l.source(written), about: about}
	info.Stages = []decision.Stage{decision.StageProposal}
	switch {
	case settings.Proposals.Or(l.agentRunsTools):
		entry.coverage = coversAlways
		info.require(decision.StageProposal, &entry.source)
	case !settings.Proposals.IsSet():
		entry.coverage = coversOwnTools
		info.OwnToolsMode = max(info.OwnToolsMode, entry.mode())
	}
	return entry
}

func (e *proposalEntry) coversProposals(in *tool.Input) bool {
	return e.coverage == coversAlways || (e.coverage == coversOwnTools && in.OwnTools)
}

// coversCallsOf reports whether the entry applies to a message's calls.
func (e *proposalEntry) coversCallsOf(in *tool.Input) bool {
	return in.Stage != decision.StageProposal || e.coversProposals(in)
}

// refuseUnseen objects to an offered tool whose calls would pass without their state.
func (e *proposalEntry) refuseUnseen(in *tool.Input, offered *tool.Tool) []decision.Finding {
	if !e.coversProposals(in) {
		return nil
	}
	return []decision.Finding{e.finding(decision.ResponseUnavailable, offered.Name, offered.Path(),
		"a model's calls to %s cannot be held: %s; or give the entry at %s proposals: false", tool.Quoted(offered.Name), in.ResultUnavailable, e.place)}
}

type unseenRefuser interface {
	comparable
	refuseUnseen(*tool.Input, *tool.Tool) []decision.Finding
}

// checkUnseenOffer judges the tools of a request to a model whose answer will not be seen.
func checkUnseenOffer[E unseenRefuser](in *tool.Input, entries *toolTable[E]) (findings []decision.Finding) {
	isUnseen := in.Stage == decision.StageOffer && in.Prompts && !in.SeesProposals && in.ResultUnavailable != ""
	if !isUnseen {
		return nil
	}
	for i := range in.Tools {
		offered := &in.Tools[i]
		for entry := range entries.matching(offered.Name, offered.OtherNames) {
			findings = append(findings, entry.refuseUnseen(in, offered)...)
		}
	}
	return findings
}

// ProposalMode is [Chain.StageMode] for a model's calls. ownTools says that the
// way in knows the agent to run its own tools.
func (c *Chain) ProposalMode(ownTools bool) StageMode {
	if ownTools {
		return max(c.stageModes[decision.StageProposal], c.ownToolsMode)
	}
	return c.stageModes[decision.StageProposal]
}
