package rules

import (
	"cmp"
	"context"
	"slices"

	"toolgate.example/toolgate/internal/tool"
)

// A Layer picks one of the two packs that judge a request under a baseline. Its text is part of a ticket.
type Layer string

// The layers.
const (
	BothLayers    Layer = ""
	BaselineLayer Layer = "baseline"
	OwnLayer      Layer = "own" // the matching pack
)

// Layers are a baseline's chain and the matching pack's. Each runs as it would
// alone, with its own caller, exceptions and approvers.
type Layers struct {
	Baseline, Own *Chain
	// BaselineName is what the baseline's budgets and keys belong to.
	BaselineName string
	// AnonymousState is the baseline's.
	AnonymousState bool
}

// Chain joins the layers into one that needs all that either needs.
func (l *Layers) Chain() *Chain {
	c := NewChain()
	c.layers = l
	c.addNeedsOf(l.Baseline)
	c.addNeedsOf(l.Own)
	c.memory = l.memory()
	c.redaction = joinRedactions(l.Baseline.redaction, l.Own.redaction)
	return c
}

// Layers returns nil unless the chain is under a baseline.
func (c *Chain) Layers() *Layers { return c.layers }

func (c *Chain) addNeedsOf(part *Chain) {
	for stage, mode := range part.stageModes {
		c.stageModes[stage] = max(c.stageModes[stage], mode)
	}
	for kind, mode := range part.listingModes {
		c.listingModes[kind] = max(c.listingModes[kind], mode)
	}
	for stage := range part.required {
		c.required[stage] = true
	}
	c.include(&Info{
		Reads:         part.reads,
		Listed:        part.listed,
		OwnToolsMode:  part.ownToolsMode,
		KeepsState:    part.keepsState,
		NeedsPeople:   part.needsPeople,
		ListsByCaller: part.listsByCaller,
	})
	c.steps = append(c.steps, part.steps...)
	c.editors = append(c.editors, part.editors...)
	c.names.atProposal = c.names.atProposal || part.names.atProposal
	c.access.entries = append(c.access.entries, part.access.entries...)
	c.idempotency.enforced = cmp.Or(c.idempotency.enforced, part.idempotency.enforced)
	c.approval.webhook = cmp.Or(c.approval.webhook, part.approval.webhook)
	c.approval.waits.add(part.Waits().Call, false)
	c.approval.waits.add(part.Waits().Proposal, true)
	if part.shell.example.tool != "" {
		c.shell.example = part.shell.example
	}
}

// BaselineInput is a message as the baseline is to see it.
func (l *Layers) BaselineInput(in *tool.Input) *tool.Input {
	seen := *in
	seen.Caller = tool.BaselineCaller(&in.Caller)
	seen.AnonymousState = l.AnonymousState
	seen.Searched = in.BaselineSearched
	seen.IsBaseline = true
	return &seen
}

// run is [Chain.Run] for both layers, the baseline first.
func (l *Layers) run(ctx context.Context, in *tool.Input) (tool.Outcome, error) {
	all, err := l.RunBaseline(ctx, in)
	if err != nil || tool.Deciding(all.Findings) != nil {
		return all, err
	}
	own, err := l.Own.Run(ctx, in)
	if !all.Needs.IsEmpty() && len(all.Needs.Keys) == 0 {
		// upstream_idempotent lets a call with an unknown effect run again for free,
		// which would dodge the baseline's approval or budget.
		for i := range own.Needs.Keys {
			own.Needs.Keys[i].UpstreamIdempotent = false
		}
	}
	storedTools := l.Baseline.admitsStoredTools(in, &all) && l.Own.admitsStoredTools(in, &own)
	if !l.Baseline.restrictsNames() { // or a mere list of denials would call every tool undeclared
		all.Details.UndeclaredTools = nil
	}
	own.Details.UndeclaredTools = without(own.Details.UndeclaredTools, all.Details.UndeclaredTools)
	own.Details.RequiredScopes = without(own.Details.RequiredScopes, all.Details.RequiredScopes)
	own.Details.GrantedScopes = without(own.Details.GrantedScopes, all.Details.GrantedScopes)
	all.Merge(&own)
	all.StoredTools = &storedTools
	return all, err
}

// RunBaseline runs the baseline's rules alone, and marks what they need as the baseline's.
func (l *Layers) RunBaseline(ctx context.Context, in *tool.Input) (tool.Outcome, error) {
	seen := l.BaselineInput(in)
	seen.Calls = l.withOwnScripts(ctx, in)
	outcome, err := l.Baseline.Run(ctx, seen)
	needs := &outcome.Needs
	owner := tool.Owner{Baseline: l.BaselineName, Caller: seen.Caller.ID}
	for i := range needs.Keys {
		needs.Keys[i].Owner = owner
	}
	for i := range needs.Budgets {
		needs.Budgets[i].Owner = owner
	}
	for i := range needs.ShadowBudgets {
		needs.ShadowBudgets[i].Owner = owner
	}
	for i := range needs.Keeps {
		needs.Keeps[i].IsBaseline = true
	}
	if needs.Approval != nil {
		l.claimApproval(needs.Approval, seen)
	}
	return outcome, err
}

// withOwnScripts adds to a message's calls those in the scripts that only the matching pack knows to read.
func (l *Layers) withOwnScripts(ctx context.Context, in *tool.Input) []tool.Call {
	var scripts []tool.Call
	for i := range in.Calls {
		call := &in.Calls[i]
		if l.Own.scripts.has(call.Name, call.OtherNames) && !l.Baseline.scripts.has(call.Name, call.OtherNames) {
			scripts = append(scripts, *call)
		}
	}
	if scripts == nil {
		return in.Calls
	}
	// The matching pack reports a script that it cannot read.
	expanded, _ := l.Own.withInnerCalls(ctx, &tool.Input{Stage: in.Stage, Message: tool.Message{Calls: scripts}})
	return slices.Concat(in.Calls, expanded.Calls[len(scripts):])
}

// without returns the names that are not among the known ones.
func without(names, known []string) []string {
	if len(names) == 0 || len(known) == 0 {
		return names
	}
	isKnown := make(map[string]bool, len(known))
	for _, name := range known {
		isKnown[name] = true
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isKnown[name] })
}
