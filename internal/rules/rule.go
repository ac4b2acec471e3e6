// Package rules holds the policies, one to a file. Each compiles its block of
// a pack into a [Rule], which knows neither a transport nor a vendor.
//
// To add a policy, write its file after the model of toolbudget.go, and give
// it a row in policies.go.
package rules

import (
	"context"
	"iter"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Rule is one policy's block, compiled. It is safe for concurrent use.
type Rule interface {
	// Info says what the rule needs in order to work. It never changes.
	Info() Info
	// Check judges one message. Once ctx has ended it may return early,
	// because the chain then refuses the message.
	Check(ctx context.Context, in *tool.Input) tool.Outcome
}

// Info is what a rule says of itself. From it the engine knows what to read
// in a response, and replay knows what it cannot judge.
type Info struct {
	// Stages are those of a response that the rule judges, if they are read.
	// Every rule judges requests.
	Stages []decision.Stage
	// Demands are the stages of a response that must be read for its sake.
	Demands []Demand
	// Reads are the facts that parts of it depend on.
	Reads []Read
	// Listed are its parts, as the pack's author sees them.
	Listed []Listed
	// OwnToolsMode is how it looks at proposals only where the way in knows the agent to run its own tools.
	OwnToolsMode StageMode

	KeepsState    bool // it needs the store
	NeedsPeople   bool // a call can come to wait for an approval or a resolution
	ListsByCaller bool // it may hide a tool from one caller and not from another
}

// A StageMode is how closely a pack looks at one stage of a response.
type StageMode int

// The modes.
const (
	Ignores StageMode = iota
	Watches           // in shadow: it reports, and holds nothing
	Enforces
)

// A Demand asks the engine to read a stage of responses.
type Demand struct {
	Stage decision.Stage
	Mode  StageMode
	// Kind is what is listed, at that stage. It is empty for tools.
	Kind tool.Kind
	// Optional says that the rule is also of use behind a proxy that shows no responses.
	Optional bool
}

// require demands a stage that a part of the rule cannot work without.
func (i *Info) require(stage decision.Stage, by *source) {
	i.Demands = append(i.Demands, Demand{Stage: stage, Mode: by.mode()})
}

// requestProposals demands a model's calls wherever the proxy shows them.
func (i *Info) requestProposals(by *source) {
	i.Demands = append(i.Demands, Demand{Stage: decision.StageProposal, Mode: by.mode(), Optional: true})
}

// callsOf yields a message's calls until ctx ends.
func callsOf(ctx context.Context, in *tool.Input) iter.Seq[*tool.Call] {
	return func(yield func(*tool.Call) bool) {
		for i := range in.Calls {
			if ctx.Err() != nil || !yield(&in.Calls[i]) {
				return
			}
		}
	}
}
