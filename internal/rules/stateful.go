package rules

import (
	"time"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// stateful are the policies that keep state. They take no exceptions.
var stateful = []string{"tool-budget", "approval", "idempotency"}

// maxDuration keeps sums of times far from overflow.
const maxDuration = 10 * 365 * 24 * time.Hour

// statefulRule compiles an entry that will need the store, unless it is in shadow.
func (l *Loader) statefulRule(entry Entry) rule {
	source := l.rule(entry)
	l.chain.keepsState = l.chain.keepsState || !source.shadow
	return source
}

func (l *Loader) duration(written packfile.At[time.Duration], fallback time.Duration) time.Duration {
	if written.IsSet() && (written.Value == 0 || written.Value > maxDuration) {
		l.File.Errorf(written.Position, "the duration must be above zero, and at most ten years")
	}
	return written.Or(fallback)
}

// source lets the ledger word the rule's findings about a tool.
func (r *rule) source(toolName string) tool.Source {
	return func(code decision.Code, format string, args ...any) decision.Finding {
		return r.finding(code, toolName, "", format, args...)
	}
}

// mayKeepState objects to a call that cannot be given state of its own.
func (r *rule) mayKeepState(in *Input, call *tool.Call) []decision.Finding {
	switch toolName := tool.Quoted(call.Name); {
	case len(in.Calls) > 1 || in.Batch:
		return []decision.Finding{r.finding(decision.UnsupportedBody, call.Name, "", "a call to %s keeps state, and cannot be in a batch; send it alone", toolName)}
	case in.Caller.ID == "" && !in.AnonymousState:
		return []decision.Finding{r.finding(decision.Unauthenticated, call.Name, "",
			"a call to %s keeps state for its caller, who has no identity; send a token, or set identity.anonymous_state", toolName)}
	case call.Broken != "":
		return []decision.Finding{r.unreadable(call)}
	}
	return nil
}
