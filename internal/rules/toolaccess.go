package rules

import (
	"context"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var toolAccessPolicy = policy{
	name:     "tool-access",
	about:    "Says who may use a tool, and how.",
	block:    blockOf(newToolAccess),
	mainKeys: "tools",
}

type toolAccessSettings struct {
	Askable
	Tools packfile.Map[accessSettings] `key:"tools" about:"The rules for each tool, by name or pattern."`
}

type accessSettings struct {
	Askable
	Scopes     packfile.At[[]packfile.At[string]] `key:"scopes" about:"The caller needs all of these."`
	Recipients *recipientSettings                 `key:"recipients" about:"Keeps the call's addresses inside some domains."`
	Paths      *pathSettings                      `key:"paths" about:"Keeps the call's paths inside some folders."`
	URLs       *urlSettings                       `key:"urls" about:"Keeps the call's URLs on some hosts."`
	Require    packfile.At[string]                `key:"require" about:"A CEL condition over args, tool, caller, now and history."`
}

// toolAccess says who may use a tool, towards whom, and on what condition.
type toolAccess struct {
	info    Info
	tools   toolTable[*access]
	entries []*access
	history historyKeeper
}

// An access is one entry of "tools".
type access struct {
	scopes        []string
	scopesSource  source
	confinements  []*confinement
	require       *condition // nil if there is none
	requireSource source
}

func newToolAccess(l *Loader, settings *toolAccessSettings) Rule {
	a := &l.chain.access
	a.info.Stages = []decision.Stage{decision.StageProposal, decision.StageListing}
	for _, entry := range settings.Tools {
		a.add(l, entry.Key, &entry.Value)
	}
	return a
}

func (a *toolAccess) add(l *Loader, pattern packfile.At[string], written *accessSettings) {
	by := l.source(written.entry())
	entry := &access{
		scopes:        l.scopes(written.Scopes.Value),
		scopesSource:  by.at(written.Scopes.Position),
		confinements:  l.confinements(written, by),
		require:       l.condition(written.Require),
		requireSource: by.at(written.Require.Position),
	}
	a.entries = append(a.entries, entry)
	switch {
	case len(entry.confinements) > 0 || entry.require != nil:
		a.tools.add(l.calledPattern(pattern), entry)
	case len(entry.scopes) > 0:
		a.tools.add(l.guardedPattern(pattern), entry)
	default:
		l.File.Errorf(pattern.Position, "this entry restricts nothing; give it scopes, recipients, paths, urls or require")
	}

	if len(entry.scopes) > 0 {
		a.info.ListsByCaller = true
		a.info.require(decision.StageProposal, &by)
		a.info.list(entry.scopesSource, "scopes of", nil, pattern)
	}
	for _, c := range entry.confinements {
		a.info.require(decision.StageProposal, &c.source)
		a.info.list(c.source, c.key+" of", c.written, pattern)
	}
	if entry.require != nil {
		a.info.require(decision.StageProposal, &by)
		a.info.list(entry.requireSource, "condition of", entry.require.paths, pattern)
		a.history.add(l, pattern, &historyReader{condition: entry.require, source: entry.requireSource}, &a.info)
		if entry.require.readsClaims {
			a.info.Reads = append(a.info.Reads, readOf(tool.FactClaims, entry.requireSource, "condition of", pattern))
		}
	}
}

func (l *Loader) confinements(written *accessSettings, by source) []*confinement {
	var all []*confinement
	if written.Recipients != nil {
		all = append(all, l.recipients(written.Recipients, by))
	}
	if written.Paths != nil {
		all = append(all, l.paths(written.Paths, by))
	}
	if written.URLs != nil {
		all = append(all, l.urls(written.URLs, by))
	}
	return all
}

func (a *toolAccess) Info() Info { return a.info }

func (a *toolAccess) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	outcome.Needs.Keeps = a.history.keep(in)
	for i := range in.Tools {
		offered := &in.Tools[i]
		for entry := range a.tools.matching(offered.Name, offered.OtherNames) {
			if missing := entry.checkScopes(&in.Caller, &outcome.Details); missing != nil {
				outcome.Report(entry.lacksScopes(&in.Caller, missing, offered.Name, offered.Path()))
			}
		}
	}
	for call := range callsOf(ctx, in) {
		for entry := range a.tools.forCall(call) {
			if missing := entry.checkScopes(&in.Caller, &outcome.Details); missing != nil {
				outcome.Report(entry.lacksScopes(&in.Caller, missing, call.Name, ""))
			}
		}
		for entry := range a.tools.forCall(call) {
			for _, c := range entry.confinements {
				outcome.Report(c.judge(call)...)
			}
			outcome.Report(entry.judgeCondition(ctx, in, call)...)
		}
	}
	slices.SortStableFunc(outcome.Findings, unauthenticatedFirst)
	return outcome
}

// unauthenticatedFirst orders findings, because only a 401 makes a client sign in.
func unauthenticatedFirst(a, b decision.Finding) int {
	rank := func(code decision.Code) int {
		if code == decision.Unauthenticated {
			return 0
		}
		return 1
	}
	return rank(a.Code) - rank(b.Code)
}

// checkScopes notes the entry's scopes in details, and returns those that the caller lacks.
func (a *access) checkScopes(caller *tool.Caller, details *decision.Details) (missing []string) {
	for _, scope := range a.scopes {
		details.GrantedScopes = caller.Scopes
		if !slices.Contains(details.RequiredScopes, scope) {
			details.RequiredScopes = append(details.RequiredScopes, scope)
		}
		if caller.ID == "" || !slices.Contains(caller.Scopes, scope) {
			missing = append(missing, scope)
		}
	}
	return missing
}

func (a *access) lacksScopes(caller *tool.Caller, missing []string, toolName, path string) decision.Finding {
	code := decision.MissingScope
	cause := "which the caller does not have"
	if caller.ID == "" {
		code = decision.Unauthenticated
		cause = "and the caller has no identity; send a token"
	}
	return a.scopesSource.finding(code, toolName, path,
		"tool %s needs the scope %s, %s", tool.Quoted(toolName), strings.Join(missing, " and "), cause)
}

func (a *access) judgeCondition(ctx context.Context, in *tool.Input, call *tool.Call) []decision.Finding {
	if a.require == nil || !a.require.canJudge(in) {
		return nil
	}
	holds, findings := a.require.evaluate(ctx, &a.requireSource, in, call)
	if holds || findings != nil {
		return findings
	}
	return []decision.Finding{a.requireSource.finding(decision.ConditionFailed, call.Name, "",
		"the call to %s does not meet the condition at %s", tool.Quoted(call.Name), a.requireSource.place)}
}

// Scopes lists, sorted, those that a caller must have to use a tool.
func (c *Chain) Scopes(toolName string) []string {
	return enforcedScopes(c.accessTo(toolName))
}

func (c *Chain) accessTo(toolName string) []*access {
	if c.layers != nil {
		return append(c.layers.Baseline.accessTo(toolName), c.layers.Own.accessTo(toolName)...)
	}
	return slices.Collect(c.access.tools.matching(toolName, nil))
}

// AllScopes lists, sorted, those that a caller must have to use every tool.
func (c *Chain) AllScopes() []string { return enforcedScopes(c.access.entries) }

func enforcedScopes(entries []*access) []string {
	var scopes []string
	for _, entry := range entries {
		if !entry.scopesSource.shadow {
			scopes = append(scopes, entry.scopes...)
		}
	}
	slices.Sort(scopes)
	return slices.Compact(scopes)
}
