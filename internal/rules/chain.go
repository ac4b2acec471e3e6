// Package rules holds the policies, one to a file. A policy is a function of
// its [Input], and knows neither a transport nor a vendor.
package rules

import (
	"context"
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// policies is every policy, in the order of a pack that writes no chain.
var policies = []kind{
	define("tool-validation", "Allows tools by name.", newToolValidation, decision.StageProposal, decision.StageListing),
	define("argument-validation", "Holds calls to their schemas.", newArgumentValidation, decision.StageProposal),
	define("tool-security", "Blocks text that matches a pattern.", newToolSecurity, decision.StageProposal),
	define("tool-access", "Says who may use a tool, and how.", newToolAccess, decision.StageProposal, decision.StageListing),
	define("tool-budget", "Limits how often a tool runs.", newToolBudget),
	define("approval", "Makes calls wait for a person.", newApproval),
	define("idempotency", "Runs a call at most once.", newIdempotency),
	define("result-validation", "Holds results to their schemas.", newResultValidation, decision.StageResult),
	define("tool-listing", "Hides the tools that a caller may not call.", newToolListing, decision.StageListing),
}

// substance names the keys without which a block does nothing. The other policies have a meaning when empty.
var substance = map[string]string{
	"tool-security": "blocked_patterns or rules", "tool-access": "tools", "tool-budget": "budgets",
	"approval": "tools", "idempotency": "tools", "result-validation": "schemas",
}

func policyNames() []string {
	names := make([]string, len(policies))
	for i, kind := range policies {
		names[i] = kind.name
	}
	return names
}

// Schemas describes each policy's block.
func Schemas() map[string]*packfile.Schema {
	blocks := map[string]*packfile.Schema{}
	for _, kind := range policies {
		blocks[kind.name] = kind.schema()
	}
	return blocks
}

type policy interface {
	check(ctx context.Context, in *Input) []decision.Finding
}

type kind struct {
	name   string
	schema func() *packfile.Schema
	load   func(*Loader, *packfile.Node) policy
	// Every policy sees requests, and these stages of a response.
	stages []decision.Stage
}

type step struct {
	policy
	stages []decision.Stage
}

func define[S interface{ common() Entry }](name, about string, compile func(*Loader, *S) policy, stages ...decision.Stage) kind {
	describe := func() *packfile.Schema {
		block := packfile.SchemaOf[S]()
		block.Description = about
		return block
	}
	return kind{name, describe, func(l *Loader, block *packfile.Node) policy {
		var settings S
		packfile.Decode(l.File, block, name, &settings)
		l.block = rule{policy: name, shadow: l.Shadow}
		l.block = l.rule(settings.common())
		return compile(l, &settings)
	}, stages}
}

// A Chain is a pack's policies, compiled.
type Chain struct {
	steps         []step
	stageMode     map[decision.Stage]StageMode
	required      []decision.Stage
	readsClaims   bool
	exceptions    []exception
	keepsState    bool
	needsPeople   bool
	listsByCaller bool
	approval      approval
	idempotency   idempotency
	vocabulary    *vocabulary
	listed        []Listed
}

// StageMode says how closely the chain looks at a stage of a response.
func (c *Chain) StageMode(stage decision.Stage) StageMode { return c.stageMode[stage] }

// KeepsState reports whether the chain needs the store.
func (c *Chain) KeepsState() bool { return c.keepsState }

// NeedsPeople reports whether a call can come to wait for an approval or a resolution.
func (c *Chain) NeedsPeople() bool { return c.needsPeople }

// ReadsClaims reports whether a condition may look at the caller's claims.
func (c *Chain) ReadsClaims() bool { return c.readsClaims }

// ListsByCaller reports whether two callers may be shown different tools.
func (c *Chain) ListsByCaller() bool { return c.listsByCaller }

// Run returns the findings up to and including those of the first policy that blocks.
func (c *Chain) Run(ctx context.Context, input *tool.Input) tool.Outcome {
	var outcome tool.Outcome
	in := &Input{Input: input, Details: &outcome.Details, Needs: &outcome.Needs, exceptions: c.exceptions}
	for _, step := range c.steps {
		if in.Stage != decision.StageOffer && in.Stage != decision.StageCall && !slices.Contains(step.stages, in.Stage) {
			continue
		}
		found := step.check(ctx, in)
		in.waive(found)
		outcome.Findings = append(outcome.Findings, found...)
		if tool.Deciding(found) != nil {
			break
		}
	}
	outcome.Findings = withoutRepeats(outcome.Findings)
	return outcome
}

// Requires reports whether the chain cannot do its work unless it is shown a stage of a response.
func (c *Chain) Requires(stage decision.Stage) bool { return slices.Contains(c.required, stage) }

// Chain compiles the blocks, in the written order if there is one.
func (l *Loader) Chain(order packfile.At[[]packfile.At[string]], blocks packfile.Map[packfile.Node]) *Chain {
	names := policyNames()
	written := l.writtenOrder(order.Value, names)
	nodes := map[string]*packfile.Node{}
	for _, name := range order.Value { // a policy with no block runs with its defaults
		nodes[name.Value] = &packfile.Node{Position: name.Position}
	}
	for _, block := range blocks {
		nodes[block.Key.Value] = &block.Value
		if !slices.Contains(names, block.Key.Value) {
			l.File.Unknown(block.Key, "policy", names)
		} else if order.IsSet() && !slices.Contains(written, block.Key.Value) {
			l.File.Errorf(block.Key.Position, "%s is not in policies.chain; add it there, or remove this block", block.Key.Value)
		}
	}

	// The table's order, since a policy may use what an earlier one has loaded.
	l.chain = &Chain{vocabulary: &l.vocabulary, stageMode: map[decision.Stage]StageMode{}}
	compiled := map[string]step{}
	for _, kind := range policies {
		if node := nodes[kind.name]; node != nil {
			rules := len(l.chain.listed)
			problems := len(l.File.Problems)
			compiled[kind.name] = step{kind.load(l, node), kind.stages}
			// A block that has a problem of its own is explained already.
			if keys := substance[kind.name]; keys != "" && len(l.chain.listed) == rules && len(l.File.Problems) == problems {
				l.File.Warnf(node.Position, "%s restricts nothing; give it %s, or remove it", kind.name, keys)
			}
		}
	}
	if !order.IsSet() {
		written = names
	}
	for _, name := range written {
		if step, present := compiled[name]; present {
			l.chain.steps = append(l.chain.steps, step)
		}
	}
	return l.chain
}

func (l *Loader) writtenOrder(order []packfile.At[string], names []string) (written []string) {
	for _, name := range order {
		switch {
		case !slices.Contains(names, name.Value):
			l.File.Unknown(name, "policy", names)
		case slices.Contains(written, name.Value):
			l.File.Errorf(name.Position, "%s is in the chain twice; remove one", name.Value)
		default:
			written = append(written, name.Value)
		}
	}
	return written
}
