package rules

import "toolgate.example/toolgate/internal/packfile"

// policies is every policy, in the order of a pack that writes no chain.
// They are also compiled in this order, so one may use what an earlier one has loaded.
var policies = []*policy{
	&toolValidationPolicy,
	&redactionPolicy,
	&argumentValidationPolicy,
	&toolSecurityPolicy,
	&shellCommandsPolicy,
	&toolAccessPolicy,
	&dataFlowPolicy,
	&toolBudgetPolicy,
	&approvalPolicy,
	&idempotencyPolicy,
	&resultValidationPolicy,
	&toolListingPolicy,
	&resourceValidationPolicy,
	&promptValidationPolicy,
}

// A policy is a kind of block under a pack's "policy" key.
type policy struct {
	name  string
	about string // for editors
	block blockType

	// mainKeys names the keys without which the block does nothing. It is
	// empty for a policy whose empty block has a meaning.
	mainKeys string
	// noExceptions is for a policy that keeps state, which a waiver cannot undo.
	noExceptions bool
	// hasNoTools is for a policy that judges no tool, so that an exception can name only callers.
	hasNoTools bool
	// implied, if set, gives the rule for a pack that writes neither the block
	// nor a chain. It returns nil if nothing else in the pack calls for one.
	implied func(*Loader) Rule
}

// A blockType describes and compiles one policy's settings.
type blockType struct {
	schema  func() *packfile.Schema
	compile func(l *Loader, name string, block *packfile.Node) Rule
}

// blockOf derives a blockType from a function that compiles decoded settings.
func blockOf[S interface{ entry() Entry }](compile func(*Loader, *S) Rule) blockType {
	return blockType{
		schema: packfile.SchemaOf[S],
		compile: func(l *Loader, name string, block *packfile.Node) Rule {
			var settings S
			packfile.Decode(l.File, block, name, &settings)
			l.block = source{pack: l.Baseline, policy: name, shadow: l.Shadow}
			l.block = l.source(settings.entry())
			return compile(l, &settings)
		},
	}
}

// policyNamed returns nil if there is no such policy.
func policyNamed(name string) *policy {
	for _, p := range policies {
		if p.name == name {
			return p
		}
	}
	return nil
}

func policyNames() []string {
	names := make([]string, len(policies))
	for i, p := range policies {
		names[i] = p.name
	}
	return names
}

// Schemas describes each policy's block, by the policy's name.
func Schemas() map[string]*packfile.Schema {
	blocks := map[string]*packfile.Schema{}
	for _, p := range policies {
		blocks[p.name] = p.block.schema()
		blocks[p.name].Description = p.about
	}
	return blocks
}
