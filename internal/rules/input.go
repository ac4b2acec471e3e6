package rules

import (
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Input is what the policies judge.
type Input struct {
	*tool.Input
	// Policies add what they saw, and what they need.
	Details *decision.Details
	Needs   *tool.Needs

	exceptions []exception
}

// A StageMode is how closely a pack looks at one stage of a response.
type StageMode int

// The modes.
const (
	Ignores StageMode = iota
	Watches           // in shadow: it reports, and holds nothing
	Enforces
)

// needs records that the block which is being compiled looks at a stage.
func (l *Loader) needs(stage decision.Stage, enforced bool) {
	l.chain.required = append(l.chain.required, stage)
	l.reads(stage, enforced)
}

// reads is needs for a block that also works where the stage is not shown.
func (l *Loader) reads(stage decision.Stage, enforced bool) {
	stageMode := Watches
	if enforced {
		stageMode = Enforces
	}
	l.chain.stageMode[stage] = max(l.chain.stageMode[stage], stageMode)
}
