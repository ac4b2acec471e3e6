package engine

import (
	"context"
	"log/slog"
	"strings"

	"toolgate.example/toolgate/internal/deadline"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Outside a conversation, the ledger remembers that a caller has read something
// untrusted. The mark is written when the request is let through, so it is there
// before any result, seen or not. A result that comes late renews it.

// unseenDelayDivisor lengthens a mark by a tenth of its duration when toolgate will
// not see the result, to allow for the time that the call takes.
const unseenDelayDivisor = 10

// memoryOf returns nil unless the subject is a live request under a pack that remembers.
func memoryOf(s *subject) *rules.Memory {
	if s.recorded || !s.input.IsRequest() {
		return nil
	}
	return s.pack.Chain().Memory()
}

// lookUpMark tells the rules what the caller has read, if a call's verdict may
// depend on that. Where it cannot be known, it returns the refusal.
func (e *Engine) lookUpMark(ctx context.Context, s *subject) []decision.Finding {
	memory := memoryOf(s)
	if memory == nil || !memory.Guards(&s.input) {
		return nil
	}
	if !memory.CanRemember(&s.input) {
		return []decision.Finding{lacksIdentity(memory)}
	}
	ctx, cancel := storeContext(ctx)
	defer cancel()
	isShadow := s.shadow || memory.IsShadow()
	marks, err := e.state.marks(isShadow)
	if err == nil {
		s.input.UntrustedRead, err = marks.Recall(ctx, memory.CallerOf(&s.input.Caller), memory.Duration)
	}
	if err != nil && !isShadow {
		return []decision.Finding{cannotRemember(s.id, err)}
	}
	return nil
}

// readingOf says what untrusted content a request will bring its caller, or returns nil.
func readingOf(s *subject, memory *rules.Memory) *ledger.Reading {
	in := &s.input
	read, isUntrusted := untrustedIn(s, memory)
	// A resumed stream brings the results of calls that have left a mark, or none.
	onlyRenews := !isUntrusted && in.Resumes && memory.CanRemember(in)
	if !isUntrusted && !onlyRenews {
		return nil
	}
	reading := &ledger.Reading{Caller: memory.CallerOf(&in.Caller), UntrustedRead: read, Remember: memory.Duration, OnlyRenews: onlyRenews}
	if in.ResultUnavailable != "" {
		reading.Delay = memory.Duration / unseenDelayDivisor
	}
	return reading
}

func untrustedIn(s *subject, memory *rules.Memory) (tool.UntrustedRead, bool) {
	for i := range s.input.Calls {
		if call := &s.input.Calls[i]; !memory.Trusts(call) {
			return tool.UntrustedRead{Tool: strings.Clone(tool.Display(call.Name))}, true
		}
	}
	if s.client == nil {
		return tool.UntrustedRead{}, false
	}
	kind, fetches := protocol.FetchedContent(s.client)
	return tool.UntrustedRead{Kind: kind}, fetches
}

// checkCanRemember refuses to let a caller with no identity read what could not be remembered of it.
func checkCanRemember(s *subject) []decision.Finding {
	memory := memoryOf(s)
	if memory == nil || memory.CanRemember(&s.input) || memory.Guards(&s.input) { // lookUpMark has refused that one
		return nil
	}
	if readingOf(s, memory) == nil {
		return nil
	}
	return []decision.Finding{lacksIdentity(memory)}
}

// remember marks the caller of a request that is let through, or replayed. If that fails, it is refused after all.
func (e *Engine) remember(ctx context.Context, s *subject, j *judgement) {
	memory := memoryOf(s)
	if memory == nil || !memory.CanRemember(&s.input) {
		return
	}
	reading := readingOf(s, memory)
	if reading == nil {
		return
	}
	ctx, cancel := storeContext(ctx)
	defer cancel()
	isShadow := s.shadow || memory.IsShadow()
	mark, err := e.writeMark(ctx, reading, isShadow)
	if isShadow {
		return
	}
	if err == nil {
		j.mark = mark
		return
	}
	j.Report(cannotRemember(s.id, err))
	if j.runsOnce {
		spent := j.reservation
		e.undoLater(j.claim, &spent, nil)
	}
	j.runsOnce = false
	if j.reservation.Verdict == decision.Replay {
		j.reservation = ledger.Reservation{Effect: j.reservation.Effect}
		return
	}
	j.reservation = ledger.Reservation{}
}

func (e *Engine) writeMark(ctx context.Context, reading *ledger.Reading, isShadow bool) (Mark, error) {
	marks, err := e.state.marks(isShadow)
	if err != nil {
		return Mark{}, err
	}
	now := e.options.Now()
	covered, err := marks.Remember(ctx, reading)
	return Mark{UntrustedRead: reading.UntrustedRead, Through: now.Add(covered).UnixMilli(), Resumes: reading.OnlyRenews}, err
}

// storeContext ends in time for the check to be answered.
func storeContext(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancelOuter := deadline.Before(ctx)
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	return ctx, func() {
		cancel()
		cancelOuter()
	}
}

func lacksIdentity(memory *rules.Memory) decision.Finding {
	return memory.Finding(decision.Unauthenticated,
		"what is read and sent is remembered for each caller, and this one has no identity; send a token, or set identity.anonymous_state")
}

func cannotRemember(id string, err error) decision.Finding {
	slog.Error("the store failed", "decision_id", id, "error", err)
	return decision.Finding{Code: decision.StoreUnavailable, Message: "this request was not passed on, because toolgate's store, " +
		"which remembers what a caller has read, is unavailable (" + store.Cause(err) + "); repeat it later"}
}
