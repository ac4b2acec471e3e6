package pack

import (
	"slices"

	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/policy/decision"
)

// A Pack is a compiled set of policies. It never changes.
type Pack struct {
	name       string
	label      string // name@version
	digest     string
	path       string
	references []string // the files that it refers to
	position   packfile.Position
	enabled    bool
	shadow     bool
	denyStatus int
	match      match
	byNameOnly bool // another pack keeps the requests that match
	routes     []route
	callers    callers
	chain      *rules.Chain
	layers     *layers // nil without a baseline

	onBlockedProposal string

	warnings     []packfile.Problem
	unsetSecrets []packfile.Problem
}

// Named returns the one of packs that has a name, or nil.
func Named(packs []*Pack, name string) *Pack {
	for _, p := range packs {
		if p.name == name {
			return p
		}
	}
	return nil
}

// Name is pack.name or, without one, the file's name less its extension.
func (p *Pack) Name() string { return p.name }

// Label is the pack as decisions name it: name@version.
func (p *Pack) Label() string { return p.label }

// Digest identifies the content of the pack and of the files that it refers to.
func (p *Pack) Digest() string { return p.digest }

// Enabled is false for a pack that allows everything.
func (p *Pack) Enabled() bool { return p.enabled }

// Shadow reports whether the pack only reports what it would refuse.
func (p *Pack) Shadow() bool { return p.shadow }

// DenyStatus replaces 403 in the answer to a model's client. It is 0 if it is not set.
func (p *Pack) DenyStatus() int { return p.denyStatus }

// Explains reports whether a blocked proposal ends the turn with the reason as text,
// where no stand-in takes its place.
func (p *Pack) Explains() bool { return p.onBlockedProposal == "explain" || p.StandsIn() }

// StandsIn reports whether a blocked proposal is replaced by a call that fails, so that the model goes on.
func (p *Pack) StandsIn() bool { return p.onBlockedProposal == "tool_error" }

// Chain is the pack's rules.
func (p *Pack) Chain() *rules.Chain { return p.chain }

// Identifier tells who calls.
func (p *Pack) Identifier() *identity.Identifier { return p.callers.Identifier }

// RequiresIdentity reports whether anonymous callers are refused.
func (p *Pack) RequiresIdentity() bool { return p.callers.required }

// AnonymousState reports whether anonymous callers may keep state, all as one.
func (p *Pack) AnonymousState() bool { return p.callers.anonymousState }

// TokenHeader is the header with the caller's token, unless that is authorization.
func (p *Pack) TokenHeader() string { return p.callers.tokenHeader }

// KeepsState reports whether the pack needs a store.
func (p *Pack) KeepsState() bool { return p.enabled && p.chain.KeepsState() }

// NeedsAdmin reports whether a call can come to wait for a person.
func (p *Pack) NeedsAdmin() bool { return p.enabled && p.chain.NeedsPeople() }

// Stages lists the stages that the pack must be shown. Any but offer and call
// needs the response, and so ext_proc.
func (p *Pack) Stages() []decision.Stage {
	if !p.enabled {
		return []decision.Stage{}
	}
	var stages []decision.Stage
	for _, stage := range allStages {
		if !isOfResponse(stage) || p.chain.Requires(stage) {
			stages = append(stages, stage)
		}
	}
	return stages
}

var allStages = []decision.Stage{decision.StageOffer, decision.StageProposal, decision.StageCall, decision.StageResult, decision.StageListing}

// NeedsResponses reports whether one of those stages is in the response.
func (p *Pack) NeedsResponses() bool { return slices.ContainsFunc(p.Stages(), isOfResponse) }

// ReadsProposals reports whether a model's calls are judged wherever the proxy
// shows them. That is also so for a pack that only restricts names, and works without.
func (p *Pack) ReadsProposals() bool {
	return p.enabled && p.chain.StageMode(decision.StageProposal) != rules.Ignores
}

func isOfResponse(stage decision.Stage) bool {
	return stage != decision.StageOffer && stage != decision.StageCall
}

// Rules lists the places in the pack that can decide something. The caller must not change the list.
func (p *Pack) Rules() []rules.Listed { return p.chain.Rules() }

// Warnings lists what is legal but probably wrong, as "file:line:col: message".
func (p *Pack) Warnings() []string { return describe(p.warnings) }

// Ready fails if a secret that the pack names is not in the environment. The
// rules that need it then block, so a server should not start.
func (p *Pack) Ready() error {
	if p.enabled && len(p.unsetSecrets) > 0 {
		return &LoadError{describe(p.unsetSecrets)}
	}
	return nil
}
