// Package rules holds the policies, one to a file. A policy is a function of
// its [Input], and knows neither a transport nor a vendor.
package rules

import (
	"context"
	"net/http"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/packfile"
)

// policies is every policy, in the order of a pack that writes no chain.
var policies = []kind{
	define("tool-validation", newToolValidation),
	define("argument-validation", newArgumentValidation),
	define("tool-security", newToolSecurity),
	define("tool-access", newToolAccess),
}

func policyNames() []string {
	names := make([]string, len(policies))
	for i, kind := range policies {
		names[i] = kind.name
	}
	return names
}

// Input is what the policies judge.
type Input struct {
	dialect.Request
	Now     time.Time
	Details *decision.Details // policies add what they saw
	Header  http.Header
	Caller  identity.Caller

	exceptions []exception
}

type policy interface {
	check(ctx context.Context, in *Input) []decision.Finding
}

type kind struct {
	name string
	load func(*Loader, *packfile.Node) policy
}

func define[S interface{ common() Entry }](name string, compile func(*Loader, *S) policy) kind {
	return kind{name, func(l *Loader, block *packfile.Node) policy {
		var settings S
		packfile.Decode(l.File, block, name, &settings)
		l.block = rule{policy: name, shadow: l.Shadow}
		l.block = l.rule(settings.common())
		return compile(l, &settings)
	}}
}

// A Chain is a pack's policies, compiled.
type Chain struct {
	steps      []policy
	exceptions []exception
	vocabulary *vocabulary
}

// Run returns the findings up to and including those of the first policy that blocks.
func (c *Chain) Run(ctx context.Context, in *Input) []decision.Finding {
	var findings []decision.Finding
	in.exceptions = c.exceptions
	for _, step := range c.steps {
		found := step.check(ctx, in)
		in.waive(found)
		if findings = append(findings, found...); Deciding(found) != nil {
			break
		}
	}
	return findings
}

// Deciding returns the first finding that blocks, or nil.
func Deciding(findings []decision.Finding) *decision.Finding {
	for i := range findings {
		if findings[i].Enforced() {
			return &findings[i]
		}
	}
	return nil
}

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
	compiled := map[string]policy{}
	for _, kind := range policies {
		if node := nodes[kind.name]; node != nil {
			compiled[kind.name] = kind.load(l, node)
		}
	}
	if !order.IsSet() {
		written = names
	}
	chain := &Chain{vocabulary: &l.vocabulary}
	for _, name := range written {
		if step := compiled[name]; step != nil {
			chain.steps = append(chain.steps, step)
		}
	}
	return chain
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
