package rules

import (
	"slices"
	"time"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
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
	waiver    decision.Waiver
	policy    string
	tools     *permit // nil for all
	anyCaller bool
	callers   []glob.Pattern
	until     time.Time // zero for no end
}

type exceptions []exception

func (l *Loader) addException(written *ExceptionSettings) {
	l.checkWaivable(written.Policy)
	waived := policyNamed(written.Policy.Value)
	if waived != nil && waived.hasNoTools && written.Tools.IsSet() {
		l.File.Errorf(written.Tools.Position, "%s judges no tools; give the exception only callers, or change the policy's lists", waived.name)
	}
	by := source{policy: written.Policy.Value}.at(written.Position)
	e := exception{
		waiver:    decision.Waiver{Rule: by.place, Column: by.column, Reason: written.Reason},
		policy:    written.Policy.Value,
		anyCaller: !written.Callers.IsSet(),
		until:     l.until(written.Until),
	}
	if written.Tools.IsSet() {
		e.tools = new(l.permit(written.Tools.Value))
	} else if e.anyCaller {
		l.File.Errorf(written.Position, "an exception needs tools or callers; to relax a whole policy, use mode: shadow")
	}
	for _, who := range written.Callers.Value {
		e.callers = append(e.callers, glob.New(who))
	}

	l.chain.exceptions = append(l.chain.exceptions, e)
	l.chain.listsByCaller = l.chain.listsByCaller || !e.anyCaller
	l.chain.listed = append(l.chain.listed, newListed(by, "exception", nil, written.Tools.Value...))
	switch {
	case e.policy != toolValidationPolicy.name:
		l.guarded = append(l.guarded, written.Tools.Value...)
	case e.tools == nil:
		l.admitted = nil
	default:
		l.admit(written.Tools.Value)
	}
}

func (l *Loader) checkWaivable(name packfile.At[string]) {
	if !name.IsSet() {
		return
	}
	waived := policyNamed(name.Value)
	if waived == nil {
		l.File.Unknown(name, "policy", policyNames())
	} else if waived.noExceptions {
		l.File.Errorf(name.Position, "%s keeps state, and takes no exceptions; narrow its tools, or use when", name.Value)
	}
}

// until returns the end of an exception, or the zero time if it has none.
func (l *Loader) until(written packfile.At[string]) time.Time {
	if !written.IsSet() {
		return time.Time{}
	}
	end, err := parseEnd(written.Value)
	if err != nil {
		l.File.Errorf(written.Position, "until must be a date such as 2030-01-31, or a time such as 2030-01-31T18:00:00Z")
	} else if end.Before(time.Now()) {
		l.File.Warnf(written.Position, "the exception has expired; remove it")
	}
	return end
}

// parseEnd takes a date for the whole of that day, in UTC.
func parseEnd(text string) (time.Time, error) {
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return day.AddDate(0, 0, 1), nil
	}
	return time.Parse(time.RFC3339, text)
}

// waive marks the findings that an exception covers.
func (all exceptions) waive(in *tool.Input, findings []decision.Finding) {
	if len(findings) == 0 {
		return
	}
	for i := range all {
		e := &all[i]
		if !e.appliesTo(in) {
			continue
		}
		for j := range findings {
			if e.covers(&findings[j]) {
				findings[j].Waived = new(e.waiver)
			}
		}
	}
}

func (e *exception) appliesTo(in *tool.Input) bool {
	hasExpired := !e.until.IsZero() && !in.Now.Before(e.until)
	return !hasExpired && (e.anyCaller || slices.ContainsFunc(e.callers, in.Caller.Is))
}

func (e *exception) covers(f *decision.Finding) bool {
	if f.Policy != e.policy {
		return false
	}
	// Not even "*" names a prompt, or a tool that has no name.
	return e.tools == nil || (f.Tool != "" && e.tools.covers(f.Tool))
}
