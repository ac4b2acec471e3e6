package rules

import (
	"context"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type toolAccessSettings struct {
	Entry
	Tools packfile.Map[struct {
		Entry
		Scopes     packfile.At[[]packfile.At[string]] `key:"scopes" about:"The caller needs all of these."`
		Recipients *recipientSettings                 `key:"recipients" about:"Keeps the call's addresses inside some domains."`
		Require    packfile.At[string]                `key:"require" about:"A CEL condition over args, tool, caller and now."`
	}] `key:"tools" about:"The rules for each tool, by name or pattern."`
}

// toolAccess says who may use a tool, towards whom, and on what condition.
type toolAccess struct{ tools glob.Table[*access] }

type access struct {
	scopeRule   rule
	scopes      []string
	recipients  *recipients // nil if there is no such rule
	requireRule rule
	require     *condition // likewise
}

func newToolAccess(l *Loader, settings *toolAccessSettings) policy {
	a := &toolAccess{}
	for _, toolName := range settings.Tools {
		written := toolName.Value
		source := l.rule(toolName.Value.Entry)
		entry := &access{
			scopeRule: source.at(written.Scopes.Position), scopes: l.scopes(written.Scopes.Value),
			recipients:  l.recipients(written.Recipients, source),
			requireRule: source.at(written.Require.Position), require: l.condition(written.Require),
		}
		if len(entry.scopes) > 0 {
			l.chain.listsByCaller = true
			l.list(entry.scopeRule, "scopes of", nil, toolName.Key)
		}
		if entry.recipients != nil {
			l.list(entry.recipients.rule, "recipients of", written.Recipients.Fields, toolName.Key)
		}
		if entry.require != nil {
			l.list(entry.requireRule, "condition of", entry.require.paths, toolName.Key)
		}
		onlyShadow := entry.recipients != nil && entry.recipients.shadow && entry.require == nil && len(entry.scopes) == 0
		l.needs(decision.StageProposal, !source.shadow && !onlyShadow)
		switch {
		case entry.recipients != nil || entry.require != nil:
			a.tools.Add(l.calledPattern(toolName.Key), entry)
		case len(entry.scopes) == 0:
			l.File.Warnf(toolName.Key.Position, "this entry restricts nothing; give it scopes, recipients or require")
		default:
			a.tools.Add(l.guardedPattern(toolName.Key), entry)
		}
	}
	return a
}

func (a *toolAccess) check(ctx context.Context, in *Input) (findings []decision.Finding) {
	for i := range in.Tools {
		findings = append(findings, a.scopes(in, in.Tools[i].Name, in.Tools[i].Path)...)
	}
	for i := range in.Calls {
		call := &in.Calls[i]
		findings = append(findings, a.scopes(in, call.Name, func() string { return "" })...)
		for _, entry := range a.tools.Matching(call.Name) {
			findings = append(findings, entry.recipients.judge(call)...)
			findings = append(findings, entry.condition(ctx, in, call)...)
		}
	}
	// Only a 401 makes a client sign in, so that code goes first.
	slices.SortStableFunc(findings, func(a, b decision.Finding) int { return rank(a.Code) - rank(b.Code) })
	return findings
}

func rank(code decision.Code) int {
	if code == decision.Unauthenticated {
		return 0
	}
	return 1
}

func (a *toolAccess) scopes(in *Input, toolName string, path func() string) (findings []decision.Finding) {
	for _, entry := range a.tools.Matching(toolName) {
		var missing []string
		for _, scope := range entry.scopes {
			in.Details.GrantedScopes = in.Caller.Scopes
			if !slices.Contains(in.Details.RequiredScopes, scope) {
				in.Details.RequiredScopes = append(in.Details.RequiredScopes, scope)
			}
			if in.Caller.ID == "" || !slices.Contains(in.Caller.Scopes, scope) {
				missing = append(missing, scope)
			}
		}
		if len(missing) == 0 {
			continue
		}
		code := decision.MissingScope
		cause := "which the caller does not have"
		if in.Caller.ID == "" {
			code = decision.Unauthenticated
			cause = "and the caller has no identity; send a token"
		}
		findings = append(findings, entry.scopeRule.finding(code, toolName, path(),
			"tool %s needs the scope %s, %s", tool.Quoted(toolName), strings.Join(missing, " and "), cause))
	}
	return findings
}

func (a *access) condition(ctx context.Context, in *Input, call *tool.Call) []decision.Finding {
	if a.require == nil {
		return nil
	}
	holds, findings := a.require.evaluate(ctx, &a.requireRule, in, call)
	if holds || findings != nil {
		return findings
	}
	return []decision.Finding{a.requireRule.finding(decision.ConditionFailed, call.Name, "",
		"the call to %s does not meet the condition at %s", tool.Quoted(call.Name), a.requireRule.place)}
}
