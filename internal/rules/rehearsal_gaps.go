package rules

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// GapOf says what a finding of the whole chain rests on that a recording lacks, if anything.
func (r *Rehearsal) GapOf(f *decision.Finding) recording.Gap {
	for _, left := range r.leftOut.Matching(f.Tool) {
		if left.gap == recording.Claims && left.policy == f.Policy && left.place == f.Rule && (f.Policy == "approval" || f.Code == decision.ConditionFailed) {
			return recording.Claims
		}
	}
	switch f.Code {
	case decision.SemanticRejected, decision.SemanticError:
		return recording.Validator
	case decision.BlockedPattern:
		if f.Tool == "" {
			return recording.Prompts
		}
	case decision.AmbiguousBody:
		if f.Policy == "argument-validation" && f.Path == "" {
			return recording.Headers
		}
	case decision.ApprovalDenied, decision.BudgetExceeded, decision.KeyReused, decision.InFlight,
		decision.EffectUnknown, decision.InvalidResult, decision.StoreUnavailable:
		return recording.State
	default:
	}
	return ""
}

// Minds says how closely the rules that need a gap would have looked at in, which has been run.
func (r *Rehearsal) Minds(gap recording.Gap, in *tool.Input, needs *tool.Needs) (stageMode StageMode) {
	switch {
	case gap == recording.State && !needs.IsEmpty():
		return Enforces
	case gap == recording.State && len(needs.ShadowBudgets) > 0:
		return Watches
	}
	for _, name := range append(in.Names(), "") { // a prompt has no tool
		for _, left := range r.leftOut.Matching(name) {
			if left.gap == gap && !left.shadow {
				return Enforces
			} else if left.gap == gap {
				stageMode = Watches
			}
		}
	}
	return stageMode
}

// MayMisname reports whether the pack could tell a remote server by what was cut from its URL.
func (r *Rehearsal) MayMisname(tools []recording.Tool) bool {
	return r.namesSecret && slices.ContainsFunc(tools, func(toolName recording.Tool) bool { return strings.Contains(toolName.Name, "…") })
}
