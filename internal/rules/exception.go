package rules

import (
	"slices"
	"time"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/policy/decision"
)

// ExceptionSettings is an exception as it is written.
type ExceptionSettings struct {
	Position packfile.Position
	Policy   packfile.At[string]                `key:"policy" is:"required" about:"The policy whose findings are waived."`
	Tools    packfile.At[[]packfile.At[string]] `key:"tools" about:"Names or patterns of tools."`
	Callers  packfile.At[[]string]              `key:"callers" about:"Patterns for callers' ids, or group:NAME."`
	Until    packfile.At[string]                `key:"until" about:"The last day, such as 2030-01-31."`
	Reason   string                             `key:"reason" about:"Logged with each use."`
}

// An exception waives one policy's findings for some tools and callers.
type exception struct {
	decision.Waiver
	policy    string
	tools     *permit // nil for all
	anyCaller bool
	callers   []glob.Pattern
	until     time.Time // zero for no end
}

// Except adds exceptions to a chain.
func (l *Loader) Except(chain *Chain, written []ExceptionSettings) {
	for _, settings := range written {
		e := exception{
			Waiver: decision.Waiver{Rule: settings.Position.Rule(), Column: settings.Position.Column, Reason: settings.Reason},
			policy: settings.Policy.Value, anyCaller: !settings.Callers.IsSet(), until: l.until(settings.Until),
		}
		if settings.Policy.IsSet() && !slices.Contains(policyNames(), e.policy) {
			l.File.Unknown(settings.Policy, "policy", policyNames())
		}
		if slices.Contains(stateful, e.policy) {
			l.File.Errorf(settings.Policy.Position, "%s keeps state, and takes no exceptions; narrow its tools, or use when", e.policy)
		}
		if settings.Tools.IsSet() {
			e.tools = new(l.permit(settings.Tools.Value))
		} else if e.anyCaller {
			l.File.Errorf(settings.Position, "an exception needs tools or callers; to relax a whole policy, use mode: shadow")
		}
		for _, who := range settings.Callers.Value {
			e.callers = append(e.callers, glob.New(who))
		}
		chain.exceptions = append(chain.exceptions, e)
		chain.listsByCaller = chain.listsByCaller || !e.anyCaller
		l.list(rule{policy: e.policy, place: e.Rule, column: e.Column}, "exception", nil, settings.Tools.Value...)
		switch {
		case e.policy != "tool-validation":
			l.guarded = append(l.guarded, settings.Tools.Value...)
		case e.tools == nil:
			l.admitted = nil
		default:
			l.admit(settings.Tools.Value)
		}
	}
}

// until takes a date for the whole of that day, in UTC.
func (l *Loader) until(written packfile.At[string]) time.Time {
	end, err := time.Parse(time.RFC3339, written.Value)
	if day, notDate := time.Parse(time.DateOnly, written.Value); notDate == nil {
		end = day.AddDate(0, 0, 1)
		err = nil
	}
	switch {
	case !written.IsSet():
	case err != nil:
		l.File.Errorf(written.Position, "until must be a date such as 2030-01-31, or a time such as 2030-01-31T18:00:00Z")
	case end.Before(time.Now()):
		l.File.Warnf(written.Position, "the exception has expired; remove it")
	}
	return end
}

// waive marks the findings that an exception covers.
func (in *Input) waive(findings []decision.Finding) {
	for _, e := range in.exceptions {
		if (!e.until.IsZero() && !in.Now.Before(e.until)) || (!e.anyCaller && !slices.ContainsFunc(e.callers, in.Caller.Is)) {
			continue
		}
		for i, finding := range findings {
			// Not even "*" names a prompt, or a tool that has no name.
			if finding.Policy == e.policy && (e.tools == nil || (finding.Tool != "" && e.tools.covers(finding.Tool))) {
				findings[i].Waived = new(e.Waiver)
			}
		}
	}
}
