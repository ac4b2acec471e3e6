package rules

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"toolgate.example/toolgate/internal/redact"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	// maxRequestFindings bounds the places that one decision objects to.
	maxRequestFindings = 5

	wayCannotEdit = "this way in cannot edit a request; take the value out, or use the built-in proxy or Envoy's ext_proc without ext_authz"
	formNotEdited = "a form is not edited; take the value out, or list it under allow"
)

func (r *redaction) loadRequests(settings *redactionSettings) {
	const about = "values in prompts"
	r.reportsUnedited = settings.WhereNoEdit.Value == "report"
	isOutsideCalls := func(f *decision.Finding) bool { return f.Tool == "" }
	r.info.list(r.source, about, nil)
	r.info.Reads = append(r.info.Reads, Read{Fact: tool.FactPrompts, About: about, source: r.source, decides: isOutsideCalls})
}

// Redacts reports whether the chain searches requests to a model.
func (c *Chain) Redacts() bool { return c.redaction != nil }

// Redact searches a request that can be edited. It returns nil if nothing was
// found. Unless isDone, the request is left for the rule to judge.
func (c *Chain) Redact(ctx context.Context, in *tool.Input) (redacted *tool.Redaction, isDone bool) {
	r := c.redaction
	if !goesToModel(in) || !in.Body.Present() {
		return nil, false
	}
	cause := []decision.Finding{{Policy: r.policy}}
	c.exceptions.waive(in, cause)
	if cause[0].Waived != nil {
		return nil, false
	}
	redactor := redact.New(r.detector)
	found, err := redactor.Request(ctx, in.Body)
	if len(found) == 0 {
		return nil, err == nil
	}
	redacted = &tool.Redaction{Body: []byte(redact.Apply(in.Body.Raw, found)), Fingerprints: redactor.Fingerprints(), Shadow: r.shadow}
	for i := range found {
		if found[i].Listed {
			redacted.Edits = append(redacted.Edits, decision.Edit{Policy: r.policy, Path: found[i].Path, Rule: r.place})
		}
	}
	return redacted, true
}

func goesToModel(in *tool.Input) bool { return in.IsRequest() && in.Prompts && !in.NotForModel }

// checkRequest objects to what no edit has taken out of a request to a model.
func (r *redaction) checkRequest(ctx context.Context, in *tool.Input, outcome *tool.Outcome) {
	if in.Searched || !goesToModel(in) {
		return
	}
	if in.Form != nil {
		outcome.Report(r.checkForm(ctx, in.Form)...)
		return
	}
	found, err := redact.New(r.detector).Request(ctx, in.Body)
	if errors.Is(err, redact.ErrTooMany) {
		tooMany := r.finding(decision.TooLarge, "", "", "the request cannot be redacted: %v; send less at once", err)
		tooMany.Shadow = tooMany.Shadow || (r.reportsUnedited && !in.CanEdit)
		outcome.Report(tooMany)
	}
	var findings []decision.Finding
	for i := range found {
		if found[i].Listed && len(findings) < maxRequestFindings {
			place := fmt.Sprintf("at %.200s", cmp.Or(found[i].Path, "its top level"))
			findings = append(findings, r.unedited(&found[i], place, cmp.Or(in.NoEdit, wayCannotEdit)))
		}
	}
	outcome.Report(findings...)
}

func (r *redaction) checkForm(ctx context.Context, form tool.Form) []decision.Finding {
	var findings []decision.Finding
	redactor := redact.New(r.detector)
	err := form(func(name, text string) bool {
		if found := redactor.Field(name, text); len(found) > 0 {
			place := "in the field " + tool.Quoted(redact.Apply(name, redactor.Text(name)))
			findings = append(findings, r.unedited(&found[0], place, formNotEdited))
		}
		return len(findings) < maxRequestFindings && ctx.Err() == nil
	})
	if err != nil {
		findings = append(findings, r.finding(tool.CodeOf(err), "", "", "%v", err))
	}
	return findings
}

// unedited is the finding for a value that stays in a request. why ends in the cure.
func (r *redaction) unedited(found *redact.Replacement, place, why string) decision.Finding {
	finding := r.finding(decision.SensitiveData, "", found.Path, "the request holds a value of the kind %s %s, and %s", found.Kind, place, why)
	finding.Shadow = finding.Shadow || r.reportsUnedited
	return finding
}
