package rules

import (
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/redact"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// loadResults asks to see results without setting a [StageMode], since the engine edits them after the rules have judged them.
func (r *redaction) loadResults(settings *redactionSettings) {
	r.results = ResultRedaction{rule: r, Shadow: r.shadow, Reports: r.shadow || settings.WhereNoEdit.Value == "report"}
	isSecrets := func(class packfile.At[string]) bool { return class.Value == "secrets" }
	r.results.FindsSecrets = !settings.Detect.IsSet() || slices.ContainsFunc(settings.Detect.Value, isSecrets)
	r.info.Demands = append(r.info.Demands, Demand{Stage: decision.StageResult, Optional: r.results.Reports})
}

// A ResultRedaction is what the redaction policy asks of a tool's results.
type ResultRedaction struct {
	rule *redaction
	// Shadow says that edits are listed and not made.
	Shadow bool
	// Reports says that a result passes which cannot be searched or edited.
	Reports bool
	// FindsSecrets says that secrets are among what is detected.
	FindsSecrets bool
}

// ResultRedaction returns nil if the pack has no such policy.
func (c *Chain) ResultRedaction() *ResultRedaction {
	if c.redaction == nil {
		return nil
	}
	return &c.redaction.results
}

// RedactsResultOf reports whether the answer to a request is redacted. An exception must cover each of its calls.
func (c *Chain) RedactsResultOf(in *tool.Input) bool {
	if c.layers != nil {
		return c.layers.Own.RedactsResultOf(in) || c.layers.Baseline.RedactsResultOf(c.layers.BaselineInput(in))
	}
	if c.redaction == nil {
		return false
	}
	findings := make([]decision.Finding, max(len(in.Calls), 1))
	for i := range findings {
		findings[i] = decision.Finding{Policy: c.redaction.policy, Code: decision.SensitiveData, Rule: c.redaction.place}
		if i < len(in.Calls) {
			findings[i].Tool = in.Calls[i].Name
		}
	}
	c.exceptions.waive(in, findings)
	return slices.ContainsFunc(findings, func(f decision.Finding) bool { return f.Waived == nil })
}

// NewRedactor returns one that has seen no value.
func (r *ResultRedaction) NewRedactor() *redact.Redactor { return redact.New(r.rule.detector) }

// Edit is the decision's entry for a string that changed.
func (r *ResultRedaction) Edit(path string) decision.Edit {
	return decision.Edit{Policy: r.rule.policy, Path: path, Rule: r.rule.place, Shadow: r.Shadow}
}

// Unredacted is the finding for a result that cannot be searched or edited, for a cause.
func (r *ResultRedaction) Unredacted(code decision.Code, toolName, cause string) decision.Finding {
	format := "the result cannot be redacted: %s; or set where_no_edit: report"
	if r.Reports {
		format = "the result is not redacted: %s"
	}
	finding := r.rule.finding(code, toolName, "", format, cause)
	finding.Shadow = r.Reports
	finding.Asks = false
	return finding
}
