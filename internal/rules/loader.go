package rules

import (
	"slices"

	"toolgate.example/toolgate/internal/packfile"
)

// A Loader compiles one pack's policies, and records their problems in File.
type Loader struct {
	File    *packfile.File
	Shadow  bool                  // the whole pack is in shadow mode
	Granted []packfile.At[string] // the scopes in identity.grants
	// Baseline is the pack's label if it is a baseline, whose findings carry that.
	Baseline string

	// UnsetSecrets are warnings to someone who edits the pack, and errors to a server.
	UnsetSecrets []packfile.Problem

	chain   *Chain
	block   source // of the block that is being compiled
	schemas argumentSchemas
	// agentRunsTools says that tool-validation is written for an agent that runs its own tools.
	agentRunsTools bool

	// What review needs, once every block is compiled.
	guarded      []packfile.At[string] // the tools that rules other than denials name
	denied       []packfile.At[string]
	scopesNeeded []packfile.At[string]
	admitted     *permit // the tools that get past tool-validation; nil for all
}

// Settings are the parts of a pack that make its chain, as they are written.
type Settings struct {
	Order      packfile.At[[]packfile.At[string]]
	Blocks     packfile.Map[packfile.Node]
	Exceptions []ExceptionSettings
	Scripts    []ScriptSettings
}

// Load compiles a chain, which is of use only if File has no errors afterwards.
func (l *Loader) Load(settings *Settings) *Chain {
	l.chain = NewChain()
	order := policyNames()
	if settings.Order.IsSet() {
		order = l.writtenOrder(settings.Order.Value)
	}
	blocks := l.blocks(settings, order)

	steps := map[string]step{}
	for _, p := range policies {
		var rule Rule
		if block := blocks[p.name]; block != nil {
			rule = l.compile(p, block)
		} else if p.implied != nil && !settings.Order.IsSet() {
			rule = p.implied(l)
		}
		if rule != nil {
			info := rule.Info()
			l.chain.include(&info)
			steps[p.name] = step{rule: rule, stages: info.Stages}
		}
	}
	for _, name := range order {
		if step, present := steps[name]; present {
			l.chain.steps = append(l.chain.steps, step)
		}
	}

	for i := range settings.Scripts {
		l.addScript(&settings.Scripts[i])
	}
	for i := range settings.Exceptions {
		l.addException(&settings.Exceptions[i])
	}
	l.reviewApproval(blocks[approvalPolicy.name])
	l.review()
	return l.chain
}

// writtenOrder checks the names in policies.chain.
func (l *Loader) writtenOrder(written []packfile.At[string]) []string {
	var order []string
	for _, name := range written {
		switch {
		case policyNamed(name.Value) == nil:
			l.File.Unknown(name, "policy", policyNames())
		case slices.Contains(order, name.Value):
			l.File.Errorf(name.Position, "%s is in the chain twice; remove one", name.Value)
		default:
			order = append(order, name.Value)
		}
	}
	return order
}

// blocks returns each policy's block. One that is only named in the chain gets an empty block.
func (l *Loader) blocks(settings *Settings, order []string) map[string]*packfile.Node {
	blocks := map[string]*packfile.Node{}
	for _, name := range settings.Order.Value {
		blocks[name.Value] = &packfile.Node{Position: name.Position}
	}
	for _, block := range settings.Blocks {
		name := block.Key
		blocks[name.Value] = &block.Value
		if policyNamed(name.Value) == nil {
			l.File.Unknown(name, "policy", policyNames())
		} else if !slices.Contains(order, name.Value) {
			l.File.Errorf(name.Position, "%s is not in policies.chain; add it there, or remove this block", name.Value)
		}
	}
	return blocks
}

func (l *Loader) compile(p *policy, block *packfile.Node) Rule {
	problemsBefore := len(l.File.Problems)
	rule := p.block.compile(l, p.name, block)

	isExplained := len(l.File.Problems) > problemsBefore
	if p.mainKeys != "" && len(rule.Info().Listed) == 0 && !isExplained {
		l.File.Warnf(block.Position, "%s restricts nothing; give it %s, or remove it", p.name, p.mainKeys)
	}
	return rule
}
