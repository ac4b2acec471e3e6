package policy

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/holdback"
	"toolgate.example/toolgate/policy/internal/rules"
)

// events takes a body's events from the gate, and tells it which may leave.
type events struct {
	*Response
	gate      *holdback.Gate
	proposals dialect.Proposals
	turn      reply.Turn
	unsent    []dialect.Event  // held, for the turn to learn of once they leave
	byID      map[string][]int // the ticket's requests
	answered  []bool           // by the ticket's requests
	oldStream bool             // it is the GET of an HTTP+SSE transport
	sawError  bool             // of JSON-RPC's, which may have no id
	rewritten bool
	stopped   bool
}

func newEvents(r *Response, media dialect.Media) *events {
	t := &r.ticket
	byID := make(map[string][]int, len(t.Asked))
	for i, request := range t.Asked {
		id := dialect.PlainID(request.ID)
		byID[id] = append(byID[id], i)
	}
	return &events{
		Response: r, byID: byID, gate: holdback.New(media, !t.Offers && len(t.Asked) == 0), answered: make([]bool, len(t.Asked)),
		proposals: dialect.Proposals{Aliases: t.Aliases, Limit: r.engine.options.MaxBody},
	}
}

func (e *events) feed(ctx context.Context, chunk []byte, last bool) {
	limit := e.engine.options.MaxBody
	e.gate.Write(chunk, last)
	for !e.stopped {
		event, whole, fault := e.gate.Next()
		if !whole && fault == nil {
			break
		}
		if len(event.Data) > limit {
			fault = overLimit(limit)
		}
		if !e.readable(fault) || (e.ticket.Messages && !e.messages(ctx, event)) {
			return
		}
		if e.proposals.Holding() && e.gate.Framed() && event.IsBareError() {
			e.stopped = true // the call will never be whole, and the client must learn the true cause
			e.gate.EndWithLast()
			return
		}
		if e.ticket.Proposals {
			if e.pack.explains && event.Data != "" {
				e.unsent = append(e.unsent, event)
			}
			if calls, fault := e.proposals.Read(event); !e.admit(ctx, calls, cmp.Or(fault, e.proposals.Skipped(event))) {
				return
			}
		}
		if !e.proposals.Holding() {
			e.release()
		}
	}
	if last {
		if calls, fault := e.proposals.End(); e.admit(ctx, calls, fault) && e.readable(e.missingAnswer(ctx)) {
			e.release()
		}
	} else if e.gate.Held() > limit {
		e.readable(overLimit(limit))
	}
}

func (e *events) readable(fault *dialect.Fault) bool {
	if fault != nil {
		e.object(fault)
		e.stop()
	}
	return fault == nil
}

func (e *events) release() {
	e.gate.Release()
	for _, event := range e.unsent {
		e.turn.Sent(e.proposals.Format, event)
	}
	clear(e.unsent)
	e.unsent = e.unsent[:0]
}

// admit judges the calls that have become whole, and stops at one that may not pass.
func (e *events) admit(ctx context.Context, calls []dialect.Call, fault *dialect.Fault) bool {
	if !e.readable(fault) || len(calls) == 0 {
		return fault == nil
	}
	e.note(calls)
	passes := e.judge(ctx, &rules.Input{Stage: decision.StageProposal, Request: dialect.Request{Calls: calls}})
	if passes && slices.ContainsFunc(calls, func(call dialect.Call) bool { return call.Name == "" }) {
		return e.readable(dialect.Unreadable("a call has no name"))
	}
	if !passes {
		e.stop()
	}
	return passes
}

// note keeps the first calls for the decision.
func (r *Response) note(calls []dialect.Call) {
	d := &r.decision
	for _, call := range calls {
		r.noted += len(call.JSON)
		if len(d.Calls) == dialect.MaxCalls || r.noted > r.engine.options.MaxBody {
			return
		}
		d.Calls = append(d.Calls, decision.Call{Name: call.Name, Arguments: json.RawMessage(call.JSON)})
		if !slices.Contains(d.Details.RequestedTools, call.Name) {
			d.Details.RequestedTools = append(d.Details.RequestedTools, call.Name)
		}
	}
}

// stop ends the stream in the caller's protocol.
func (e *events) stop() {
	e.stopped = true
	d := e.Decision()
	format := e.proposals.Format
	if d.Wire.API == decision.MCP {
		e.gate.End(e.unanswered(&d), true)
		return
	}
	// Other bare JSON is a whole answer or a file of them, which a turn's last events would only corrupt.
	isTurn := e.gate.Framed() || format == dialect.FormatOllama || (format == dialect.FormatGemini && e.gate.IsArray())
	if isTurn && e.explains(&d) {
		if ending := e.turn.End(format, reply.Explain(&d)); ending != nil {
			e.gate.End(ending, false)
			return
		}
	}
	if e.gate.IsAWS() {
		format = dialect.FormatConverse
	}
	e.gate.End(reply.ErrorEvents(format, &d), true)
}

// explains leaves out toolgate's own faults, which the model cannot mend.
func (r *Response) explains(d *Decision) bool {
	return r.pack.explains && d.Stage == decision.StageProposal && d.Policy != ""
}

// explained is an unstreamed answer with the reason in place of its calls.
func (r *Response) explained(body []byte) (string, bool) {
	d := r.Decision()
	answer, err := strictjson.Parse(bytes.TrimPrefix(body, []byte("\ufeff")))
	if !r.explains(&d) || err != nil {
		return "", false
	}
	explained, ok := reply.Explained(r.events.proposals.Format, answer, reply.Explain(&d))
	// It knows one format, and a body may have calls in the places of several.
	rest := dialect.Proposals{Limit: len(explained)}
	calls, fault := rest.Read(dialect.Event{Data: explained})
	return explained, ok && len(calls) == 0 && fault == nil && !rest.Holding()
}
