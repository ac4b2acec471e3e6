// Package policy decides whether a request may offer or call the tools in it.
//
// [Load] compiles packs of policies, and an [Engine] applies them. The engine
// knows no transport: package extauthz serves it to Envoy, and a program can
// call [Engine.Check] itself.
package policy

import (
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// The types of a decision. Package decision has their constants.
type (
	// A Decision is the outcome of a check. Its zero value blocks.
	Decision = decision.Decision
	// A Finding is one thing that a policy objects to.
	Finding = decision.Finding
	// A Call is one use of a tool.
	Call = decision.Call
	// An Observation is a Decision with its circumstances.
	Observation = decision.Observation
	// A Verdict says what becomes of a request.
	Verdict = decision.Verdict
	// A Code names the cause of a refusal.
	Code = decision.Code
)

// A Caller is who sends a request: its ID, Scopes, Groups and Claims. One with no ID is anonymous.
type Caller = tool.Caller
