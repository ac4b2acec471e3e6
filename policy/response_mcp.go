package policy

import (
	"context"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/rules"
)

// messages judges an event from an MCP server, and reports whether the stream
// goes on. A message that may not pass is replaced, and the others are not touched.
func (e *events) messages(ctx context.Context, event dialect.Event) bool {
	e.oldStream = e.oldStream || (e.ticket.Sessionless && event.Name == "endpoint")
	messages, isBatch, fault := dialect.ReadMessages(event.Data)
	texts := make([]string, len(messages))
	changed := false
	for i := 0; i < len(messages) && fault == nil; i++ {
		m := &messages[i]
		texts[i], fault = e.result(ctx, m)
		if fault == nil && texts[i] == m.Raw.Raw {
			texts[i], fault = e.listing(ctx, m)
		}
		changed = changed || texts[i] != m.Raw.Raw
	}
	if fault == nil && changed {
		data := strings.Join(texts, ",")
		e.rewritten = true
		if isBatch {
			data = "[" + data + "]"
		}
		e.gate.Rewrite(data)
	}
	return e.readable(fault)
}

// result returns the message or, if it is a result that fails, what replaces it.
func (e *events) result(ctx context.Context, m *dialect.Message) (string, *dialect.Fault) {
	if !m.Result.Present() && !m.Error.Present() {
		return m.Raw.Raw, nil
	}
	e.sawError = e.sawError || m.Error.IsObject()
	judges := e.pack.chain.Attention(decision.StageResult)
	requests := e.byID[dialect.PlainID(m.ID)]
	// On a call's own stream, the Python SDK takes any result for the call's, whatever its id.
	mayAnswerCall := m.IsToolResult || (m.Result.Present() && e.gate.Framed() && e.ticket.calledTool() != "")
	if len(requests) == 0 && mayAnswerCall && judges == rules.Enforces && !e.oldStream {
		return "", dialect.Unreadable("it holds the result of another request")
	}
	room := e.workroom(ctx)
	defer room.Leave()
	for _, i := range requests {
		if tool := e.ticket.Asked[i].Tool; tool != "" && (judges != rules.Ignores || e.ticket.Store != "") {
			if fault := room.forTree(m.Raw.Raw); fault != nil {
				return "", fault
			}
			result, fault := m.CallResult()
			if fault != nil {
				return "", fault
			}
			if earlier := len(e.decision.Findings); !e.judgeResult(ctx, tool, result, &decision.Stored{IsMCP: true, Body: []byte(m.Result.Raw)}) {
				d := e.decision
				d.Findings = d.Findings[earlier:]
				d.Wire.Batch = false
				d.Wire.Requests = d.Wire.Requests[i : i+1]
				settle(&d)
				e.answered[i] = true
				return reply.Denial(&d).Body, nil
			}
		}
		e.answered[i] = true
	}
	return m.Raw.Raw, nil
}

// listing returns the message without the tools that the caller is not to see.
func (e *events) listing(ctx context.Context, m *dialect.Message) (string, *dialect.Fault) {
	attention := e.pack.chain.Attention(decision.StageListing)
	answersOther := len(e.ticket.Asked) == 1 && e.ticket.Asked[0].Method != dialect.MethodList && len(e.byID[dialect.PlainID(m.ID)]) > 0
	if attention == rules.Ignores || !m.Tools.Present() || answersOther {
		return m.Raw.Raw, nil
	}
	tools, fault := m.Listed()
	details := &e.decision.Details
	listed := len(tools)
	tools = slices.DeleteFunc(tools, func(tool dialect.Tool) bool {
		passes := e.judge(ctx, &rules.Input{Stage: decision.StageListing, Request: dialect.Request{Tools: []dialect.Tool{tool}}})
		if len(details.RequestedTools) < dialect.MaxTools {
			details.RequestedTools = append(details.RequestedTools, tool.Name)
			if !passes {
				details.HiddenTools = append(details.HiddenTools, tool.Name)
			}
		}
		return !passes
	})
	// Another caller may be shown less, on this page or a later one, and clients cache all pages under the first one's scope.
	if len(tools) == listed && (!m.IsShared() || attention != rules.Enforces || !e.pack.chain.ListsByCaller()) {
		return m.Raw.Raw, fault
	}
	return m.WithTools(tools), fault
}

// missingAnswer objects to a body that comes in place of a result which has a
// schema. A stream may end without one, since a server may close it early.
func (e *events) missingAnswer(ctx context.Context) *dialect.Fault {
	if e.stopped || e.gate.Framed() || e.sawError || slices.Contains(e.answered, true) {
		return nil
	}
	in := rules.Input{Stage: decision.StageResult, Result: dialect.Result{Broken: "is missing"}, Details: &decision.Details{}}
	for _, request := range e.ticket.Asked {
		if request.Tool != "" {
			in.Calls = append(in.Calls, dialect.Call{Name: request.Tool})
		}
	}
	if len(in.Calls) == 0 {
		return nil
	}
	if findings := e.pack.chain.Run(ctx, &in); rules.Deciding(findings) == nil && (!e.watching || len(findings) == 0) {
		return nil
	}
	return dialect.Unreadable("it is no JSON-RPC answer to the call, which may have run")
}

// unanswered gives each request that still waits its error.
func (e *events) unanswered(d *Decision) (answers []dialect.Event) {
	one := *d
	for i, answered := range e.answered {
		one.Wire.Batch = false
		one.Wire.Requests = d.Wire.Requests[i : i+1]
		if !answered {
			answers = append(answers, dialect.Event{Data: reply.Denial(&one).Body})
		}
	}
	return answers
}
