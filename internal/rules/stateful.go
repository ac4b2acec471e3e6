package rules

import (
	"slices"
	"time"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// maxDuration keeps sums of times far from overflow.
const maxDuration = 10 * 365 * 24 * time.Hour

func (l *Loader) duration(written packfile.At[time.Duration], fallback time.Duration) time.Duration {
	if written.IsSet() && (written.Value == 0 || written.Value > maxDuration) {
		l.File.Errorf(written.Position, "the duration must be above zero, and at most ten years")
	}
	return written.Or(fallback)
}

// statelessCodes are those that an entry which keeps state gives for the call alone, whatever the ledger holds.
var statelessCodes = []decision.Code{
	decision.AmbiguousBody,
	decision.ApprovalRequired,
	decision.ConditionFailed,
	decision.InvalidArguments,
	decision.MissingIdempotencyKey,
	decision.ResponseUnavailable,
	decision.Unauthenticated,
	decision.UnreadableCall,
	decision.UnsupportedBody,
}

// listStateful is list for an entry that reads the ledger. In shadow, it needs no store.
func (i *Info) listStateful(by source, about string, paths []packfile.At[string], pattern packfile.At[string]) {
	i.list(by, about, paths, pattern)
	i.KeepsState = i.KeepsState || !by.shadow

	read := readOf(tool.FactState, by, about, pattern)
	read.decides = func(f *decision.Finding) bool { return !slices.Contains(statelessCodes, f.Code) }
	i.Reads = append(i.Reads, read)
}

// forLedger lets the ledger word findings about a tool in the name of s.
func (s *source) forLedger(toolName string) tool.Source {
	return func(code decision.Code, format string, args ...any) decision.Finding {
		return s.finding(code, toolName, "", format, args...)
	}
}

// isOneCall reports whether calls are one call, or one script and the calls in it.
func isOneCall(calls []tool.Call) bool {
	return len(calls) == 1 || !slices.ContainsFunc(calls[1:], func(call tool.Call) bool { return !call.InScript })
}

// checkStateful objects to a call that cannot be given state of its own.
func (s *source) checkStateful(in *tool.Input, call *tool.Call) []decision.Finding {
	switch {
	case in.Batch || !isOneCall(in.Calls):
		return []decision.Finding{s.finding(decision.UnsupportedBody, call.Name, "",
			"a call to %s keeps state, and cannot be in a batch; send it alone", tool.Quoted(call.Name))}
	case in.Caller.ID == "" && !in.AnonymousState:
		return []decision.Finding{s.finding(decision.Unauthenticated, call.Name, "",
			"a call to %s keeps state for its caller, who has no identity; send a token, or set identity.anonymous_state", tool.Quoted(call.Name))}
	case call.Broken != "":
		return []decision.Finding{s.unreadable(call)}
	}
	return s.checkCounted(call)
}

// HasStatefulRules reports whether any rule can ask for state, though it be in shadow.
func (c *Chain) HasStatefulRules() bool {
	return c.asking != Ignores || slices.ContainsFunc(c.reads, func(read Read) bool { return read.Fact == tool.FactState })
}
