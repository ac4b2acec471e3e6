package policy

import (
	"context"
	"encoding/json"
	"slices"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/recording"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/rules"
)

var viaNames = [...]string{ViaProxy: "", ViaForwardAuth: "forward-auth", ViaDispatch: "dispatch"}

// learnt is what a check found out, in case it is to be recorded.
type learnt struct {
	found               *dialect.Request // nil if the body was not read
	unreadable, unknown *dialect.Fault
}

func (c *check) entry(ctx context.Context) *recording.Entry {
	d := &c.decision
	request := &c.request
	e := &recording.Entry{Version: recording.Version, Time: c.now.UTC(), ID: d.ID, Stage: d.Stage, Outcome: c.pack.outcomeOf(d)}
	e.Method = request.Method
	e.Host = request.Host
	e.Path = c.target.sent
	e.Pack = request.Pack
	e.Via = viaNames[request.Via]
	e.Route = apiNone
	if c.found == nil {
		return e
	}
	e.Route = c.route.reading()
	e.Caller = c.recordedCaller(ctx)
	if d.ApprovalID != "" && d.Allowed() {
		e.Outcome.RestsOn = recording.State
	}
	if c.unreadable != nil {
		e.Unreadable = c.unreadable.Code
		return e
	}
	in := rules.Input{Request: *c.found, Stage: d.Stage}
	c.foresee(&in)
	e.Tools = recordedTools(&in)
	e.Calls = recordedCalls(in.Calls)
	e.Shape = recording.Shape{
		Prompts: c.route == nil && in.MayPrompt(), Batch: d.Wire.Batch,
		Lists:   slices.ContainsFunc(in.RPC, func(message decision.RPCRequest) bool { return message.Method == dialect.MethodList }),
		Resumes: in.Resumes, SeesProposals: in.SeesProposals, Unseen: in.Unseen,
	}
	if d.Wire.ReadsResponse {
		e.Awaits = c.pack.awaits(e)
	}
	return e
}

// awaits is the stage, of those that are recorded, at which the pack judges the response to a request.
func (p *Pack) awaits(e *recording.Entry) decision.Stage {
	switch {
	case e.Via != "":
	case e.Prompts && p.chain.Attention(decision.StageProposal) != rules.Ignores:
		return decision.StageProposal
	case e.Lists && p.chain.Attention(decision.StageListing) != rules.Ignores:
		return decision.StageListing
	}
	return ""
}

func (r *route) reading() string {
	if r == nil {
		return ""
	}
	return r.api
}

// withoutGrants tells the scopes that claims bring.
var withoutGrants = identity.New(identity.Config{})

func (c *check) recordedCaller(ctx context.Context) recording.Caller {
	caller := &c.input.Caller
	own, _ := withoutGrants.Identify(ctx, identity.Evidence{Claims: caller.Claims}, c.now) // with no issuer it cannot fail
	if c.request.Caller != nil {
		own = *c.request.Caller
	}
	recorded := recording.Caller{
		ID: caller.ID, Scopes: own.Scopes, Groups: caller.Groups, Peer: c.request.Peer,
		NoIssuer: c.pack == nil || !c.pack.callers.VerifiesTokens(), NeedsNone: c.needsNoIdentity(),
	}
	if c.unknown != nil && c.unknown != noIdentity {
		recorded.Fault = c.unknown.Code
	}
	return recorded
}

// tape records a part of the response, with the findings that it alone gave.
func (r *Response) tape(in *rules.Input, unreadable Code, findings []Finding) {
	record := r.engine.options.Record
	t := &r.ticket
	if record == nil || r.pack == nil || (in.Stage != decision.StageProposal && in.Stage != decision.StageListing) {
		return
	}
	d := Decision{Findings: findings}
	settle(&d)
	record(&recording.Entry{
		Version: recording.Version, Time: r.engine.options.Now().UTC(), ID: t.ID, Stage: in.Stage,
		Circumstances: recording.Circumstances{
			Host: t.Host, Path: t.Path, Pack: t.Pack, Caller: recording.Caller{ID: t.Caller, Scopes: t.Scopes, Groups: t.Groups},
		},
		Tools: recordedTools(in), Calls: recordedCalls(in.Calls), Unreadable: unreadable, Outcome: r.pack.outcomeOf(&d),
	})
}

func (p *Pack) outcomeOf(d *Decision) recording.Outcome {
	outcome := recording.Outcome{Verdict: d.Verdict, ShadowVerdict: d.ShadowVerdict, Code: d.Code}
	if d.Verdict == decision.Replay {
		outcome.RestsOn = recording.State
	} else if cause := causeOf(d); cause != nil && p != nil {
		outcome.RestsOn = p.rehearsal.GapOf(cause)
	}
	return outcome
}

func recordedTools(in *rules.Input) []recording.Tool {
	tools := make([]recording.Tool, len(in.Tools))
	schemas := dialect.InputSchemas(in.Tools)
	for i, tool := range in.Tools {
		definition := tool.Entry
		if in.Stage != decision.StageListing {
			definition = tool.Outline()
		}
		tools[i] = recording.Tool{Name: dialect.WithoutSecrets(tool.Name), Path: tool.Path(), InputSchema: json.RawMessage(schemas[i]), Definition: json.RawMessage(definition)}
	}
	return tools
}

func recordedCalls(calls []dialect.Call) []recording.Call {
	recorded := make([]recording.Call, len(calls))
	for i, call := range calls {
		recorded[i] = recording.Call{Name: call.Name, Path: call.Path, Arguments: json.RawMessage(call.JSON), Broken: call.Broken}
	}
	return recorded
}
