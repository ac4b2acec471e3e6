package policy

import (
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/rules"
)

// A Pack is a compiled set of policies. It never changes.
type Pack struct {
	name       string
	label      string // name@version
	digest     string
	position   packfile.Position
	enabled    bool
	shadow     bool
	denyStatus int
	explains   bool
	match      match
	routes     []route
	callers    callers
	chain      *rules.Chain
	rehearsal  *rules.Rehearsal

	warnings     []packfile.Problem
	unsetSecrets []packfile.Problem
}

// Name is pack.name or, without one, the file's name less its extension.
func (p *Pack) Name() string { return p.name }

// Label is the pack as decisions name it: name@version.
func (p *Pack) Label() string { return p.label }

// Digest identifies the content of the pack and of the files that it refers to.
func (p *Pack) Digest() string { return p.digest }

// KeepsState reports whether the pack needs [Options.Store].
func (p *Pack) KeepsState() bool { return p.enabled && p.chain.KeepsState() }

// NeedsAdmin reports whether a call can come to wait for someone at a [Desk].
func (p *Pack) NeedsAdmin() bool { return p.enabled && p.chain.NeedsPeople() }

// Stages lists the stages that the pack judges. Any but offer and call needs
// the response, and so ext_proc.
func (p *Pack) Stages() []decision.Stage {
	all := []decision.Stage{decision.StageOffer, decision.StageProposal, decision.StageCall, decision.StageResult, decision.StageListing}
	return slices.DeleteFunc(all, func(stage decision.Stage) bool {
		return !p.enabled || (needsResponse(stage) && p.chain.Attention(stage) == rules.Ignores)
	})
}

func needsResponse(stage decision.Stage) bool {
	return stage != decision.StageOffer && stage != decision.StageCall
}

// A Rule is one place in a pack that can decide something.
type Rule = rules.Listed

// Rules lists them, to find those that no test reaches. The caller must not change the list.
func (p *Pack) Rules() []Rule { return p.chain.Rules() }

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
