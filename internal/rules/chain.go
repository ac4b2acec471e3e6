package rules

import (
	"cmp"
	"context"
	"slices"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Chain is a pack's rules, in their running order. It never changes.
type Chain struct {
	steps      []step
	editors    []editor
	exceptions exceptions
	vocabulary vocabulary
	scripts    toolTable[*scriptTool]
	memory     *Memory // nil if no rule needs one

	// The sum of the rules' Info.
	stageModes        map[decision.Stage]StageMode
	listingModes      map[tool.Kind]StageMode
	required          map[decision.Stage]bool
	ownToolsMode      StageMode
	reads             []Read
	listed            []Listed
	readsClaims       bool
	readsConversation bool
	keepsState        bool
	needsPeople       bool
	asking            StageMode // of the rules with action: ask
	listsByCaller     bool

	// The rules that the engine also consults outside Run. Each is empty if the pack lacks it.
	names       toolValidation
	access      toolAccess
	approval    approval
	idempotency idempotency
	listing     toolListing
	shell       shellCommands
	redaction   *redaction

	// layers, if set, do the judging, and the fields above only sum them up.
	layers *Layers
}

// A step is a rule, with the stages of a response that it judges.
type step struct {
	rule   Rule
	stages []decision.Stage
}

// NewChain returns a chain with no rules.
func NewChain() *Chain {
	c := &Chain{
		stageModes:   map[decision.Stage]StageMode{},
		listingModes: map[tool.Kind]StageMode{},
		required:     map[decision.Stage]bool{},
	}
	c.approval = approval{defaults: defaultTerms, keys: &c.idempotency}
	return c
}

// Run returns the outcome of the rules, up to and including the first that
// blocks. It fails if ctx ends before they have decided.
func (c *Chain) Run(ctx context.Context, in *tool.Input) (tool.Outcome, error) {
	if c.layers != nil {
		return c.layers.run(ctx, in)
	}
	var all tool.Outcome
	in, all.Findings = c.withInnerCalls(ctx, in)
	if tool.Deciding(all.Findings) != nil {
		return all, nil
	}
	var err error
	for _, step := range c.steps {
		if !in.IsRequest() && !slices.Contains(step.stages, in.Stage) {
			continue
		}
		outcome := step.rule.Check(ctx, in)
		c.exceptions.waive(in, outcome.Findings)
		c.ask(in, &outcome)
		all.Merge(&outcome)
		if tool.Deciding(outcome.Findings) != nil {
			break
		}
		// The rule may have returned early, so its silence proves nothing.
		err = ctx.Err()
		if err != nil {
			break
		}
	}
	c.approval.coverWholeCall(in, all.Needs.Approval)
	all.Findings = withoutRepeats(all.Findings)
	return all, err
}

// include adds what a rule says of itself to the sum.
func (c *Chain) include(info *Info) {
	for _, demand := range info.Demands {
		c.stageModes[demand.Stage] = max(c.stageModes[demand.Stage], demand.Mode)
		if demand.Stage == decision.StageListing {
			kind := cmp.Or(demand.Kind, tool.KindTool)
			c.listingModes[kind] = max(c.listingModes[kind], demand.Mode)
		}
		if !demand.Optional {
			c.required[demand.Stage] = true
		}
	}
	for _, read := range info.Reads {
		c.readsClaims = c.readsClaims || read.Fact == tool.FactClaims
		c.readsConversation = c.readsConversation || read.Fact == tool.FactConversation
	}
	for i := range info.Listed {
		c.includeAsking(&info.Listed[i])
	}
	c.ownToolsMode = max(c.ownToolsMode, info.OwnToolsMode)
	c.reads = append(c.reads, info.Reads...)
	c.listed = append(c.listed, info.Listed...)
	c.keepsState = c.keepsState || info.KeepsState
	c.needsPeople = c.needsPeople || info.NeedsPeople
	c.listsByCaller = c.listsByCaller || info.ListsByCaller
}

// StageMode says how closely the chain looks at a stage of a response, where it is shown one.
func (c *Chain) StageMode(stage decision.Stage) StageMode { return c.stageModes[stage] }

// ListingMode is [Chain.StageMode] for the listings of one kind.
func (c *Chain) ListingMode(kind tool.Kind) StageMode { return c.listingModes[kind] }

// Requires reports whether the chain cannot do its work unless it is shown a stage of a response.
func (c *Chain) Requires(stage decision.Stage) bool { return c.required[stage] }

// KeepsState reports whether the chain needs the store.
func (c *Chain) KeepsState() bool { return c.keepsState }

// NeedsPeople reports whether a call can come to wait for an approval or a resolution.
func (c *Chain) NeedsPeople() bool { return c.needsPeople }

// ReadsClaims reports whether a condition looks at the caller's claims.
func (c *Chain) ReadsClaims() bool { return c.readsClaims }

// ReadsConversation reports whether a rule judges a model's calls by the history in its request.
func (c *Chain) ReadsConversation() bool { return c.readsConversation }

// ListsByCaller reports whether two callers may be shown different tools.
func (c *Chain) ListsByCaller() bool { return c.listsByCaller }
