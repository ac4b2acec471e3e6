package tool

import (
	"cmp"
	"slices"

	"toolgate.example/toolgate/policy/decision"
)

// An Outcome is what rules make of an [Input].
type Outcome struct {
	Findings []decision.Finding
	Needs    Needs
	// Details is what the rules saw, whatever they found.
	Details decision.Details
	// HeaderMismatch says that an enforced rule found a header to contradict the argument that it repeats.
	HeaderMismatch bool
	// StoredTools, if set, is the answer to ReliesOnStoredTools, which under a baseline each pack must give by itself.
	StoredTools *bool
}

// Report adds findings.
func (o *Outcome) Report(findings ...decision.Finding) {
	o.Findings = append(o.Findings, findings...)
}

// ReliesOnStoredTools reports whether the model may call tools that an allowed
// request does not show, so that only denied_tools applies to their names.
//
// It is false if the request also offers an undeclared tool that is left to be
// judged when it is called, because that call could not be told from theirs.
func (o *Outcome) ReliesOnStoredTools(request *Input) bool {
	if o.StoredTools != nil {
		return *o.StoredTools
	}
	if !request.OffersStoredTools() {
		return false
	}
	judged := map[string]bool{}
	for i := range o.Findings {
		judged[o.Findings[i].Tool] = true
	}
	return !slices.ContainsFunc(o.Details.UndeclaredTools, func(name string) bool { return !judged[name] })
}

// Merge adds the outcome of a later rule.
func (o *Outcome) Merge(later *Outcome) {
	o.Findings = join(o.Findings, later.Findings)
	o.HeaderMismatch = o.HeaderMismatch || later.HeaderMismatch
	o.StoredTools = cmp.Or(o.StoredTools, later.StoredTools)
	mergeNeeds(&o.Needs, &later.Needs)
	mergeDetails(&o.Details, &later.Details)
}

func mergeNeeds(all, later *Needs) {
	all.Keys = join(all.Keys, later.Keys)
	all.Budgets = join(all.Budgets, later.Budgets)
	all.ShadowBudgets = join(all.ShadowBudgets, later.ShadowBudgets)
	all.Keeps = join(all.Keeps, later.Keeps)
	all.Approval = all.Approval.Join(later.Approval)
	all.Result = all.Result || later.Result
	all.HoldResult = all.HoldResult || later.HoldResult
	all.ErrorBodies = all.ErrorBodies || later.ErrorBodies
}

func mergeDetails(all, later *decision.Details) {
	all.UndeclaredTools = join(all.UndeclaredTools, later.UndeclaredTools)
	all.SemanticValidated = all.SemanticValidated || later.SemanticValidated
	all.SemanticReason = cmp.Or(all.SemanticReason, later.SemanticReason)
	all.RequiredScopes = join(all.RequiredScopes, later.RequiredScopes)
	all.GrantedScopes = join(all.GrantedScopes, later.GrantedScopes)
	if later.ApprovalRequired != nil && (all.ApprovalRequired == nil || *later.ApprovalRequired) {
		all.ApprovalRequired = later.ApprovalRequired
	}
	all.ApprovalPresent = cmp.Or(all.ApprovalPresent, later.ApprovalPresent)
}

// join is append, without the copy where there is only one list.
func join[T any](first, second []T) []T {
	if first == nil {
		return second[:len(second):len(second)]
	}
	return append(first, second...)
}

// Cause returns the finding behind the verdict or else the shadow verdict, or nil.
func Cause(findings []decision.Finding) *decision.Finding {
	if deciding := Deciding(findings); deciding != nil {
		return deciding
	}
	for i := range findings {
		if findings[i].Waived == nil {
			return &findings[i]
		}
	}
	return nil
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
