package engine

import (
	"context"
	"log/slog"
	"time"

	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Mark says that a response is untrusted, and what the ledger has of that already.
type Mark struct {
	tool.UntrustedRead
	// Through is the time, in Unix milliseconds, up to which a result needs no new mark.
	Through int64 `json:"through"`
	// Resumes says that the response is a resumed stream, which may never bring a result.
	Resumes bool `json:"resumes,omitempty"`
}

func (m *Mark) isSet() bool { return m.Through != 0 }

// planMark plans to watch a response go by, since it counts from the time at which it comes.
func (x *Exchange) planMark(c *check, judged *judgement) {
	x.Mark = judged.mark
	if x.Mark.isSet() && c.input.AnswersHaveIDs {
		x.Messages = true
	}
}

// renewMark is called before the head or a chunk of a response may leave. If
// the store fails, it returns an error only once the earlier mark has run out.
func (r *Response) renewMark(ctx context.Context, chunk []byte) error {
	mark := &r.exchange.Mark
	if !mark.isSet() || r.pack == nil || r.pack.Chain().Memory() == nil {
		return nil
	}
	now := r.engine.options.Now()
	through := time.UnixMilli(mark.Through)
	if now.Before(through) || (mark.Resumes && !protocol.MayHoldAnswer(chunk)) {
		return nil
	}
	err := r.writeMark(ctx, mark.UntrustedRead)
	isStillMarked := !mark.Resumes && now.Before(through.Add(r.pack.Chain().Memory().Duration))
	if err == nil || isStillMarked {
		return nil
	}
	r.shadow = false // even a response that was only watched must stop
	return err
}

// rememberReport renews the mark of a call that an application has run itself.
func (r *Response) rememberReport(ctx context.Context, result *tool.Result) error {
	memory := r.pack.Chain().Memory()
	if memory == nil || r.shadow || memory.IsShadow() {
		return nil
	}
	if result.Status == tool.NotRun || memory.Trusts(&tool.Call{Name: r.exchange.Tool}) {
		return nil
	}
	return r.writeMark(ctx, tool.UntrustedRead{Tool: tool.Display(r.exchange.Tool)})
}

// writeMark marks the caller now or, if the store fails, in the background.
func (r *Response) writeMark(ctx context.Context, read tool.UntrustedRead) error {
	e := r.engine
	memory := r.pack.Chain().Memory()
	reading := &ledger.Reading{Caller: memory.CallerOf(new(r.exchange.caller())), UntrustedRead: read, Remember: memory.Duration}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	mark, err := e.writeMark(ctx, reading, false)
	if err == nil {
		r.exchange.Mark.Through = mark.Through
		return nil
	}
	slog.Error("the store failed", "decision_id", r.decision.ID, "error", err)
	e.state.retries.Go(r.decision.ID, func(ctx context.Context) error {
		_, err := e.writeMark(ctx, reading, false)
		return err
	})
	return tool.Errorf(decision.StoreUnavailable,
		"the answer is withheld, and the call may have run: toolgate's store, which remembers what a caller has read, is unavailable (%s)", store.Cause(err))
}
