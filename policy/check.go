package policy

import (
	"context"
	"encoding/json"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/rules"
)

// A check is one request on its way to a decision. It is used again, so
// nothing that outlives it may point into it.
type check struct {
	engine   *Engine
	request  Request
	reader   *dialect.Reader
	room     workroom
	input    rules.Input
	target   target
	now      time.Time
	pack     *Pack
	route    *route // nil off any route
	tool     string // of a rest route
	decision Decision
	replays  bool
	ticket   ticket
	learnt
}

var checks = sync.Pool{New: func() any {
	c := new(check)
	c.reader = &dialect.Reader{Room: c.room.take}
	return c
}}

func (c *check) recycle() {
	c.reader.Reset()
	*c = check{reader: c.reader}
	checks.Put(c)
}

// run collects the findings.
func (c *check) run(ctx context.Context) {
	defer c.survivePanic()
	d := &c.decision
	d.Stage = decision.StageOffer
	d.Wire.API = dialect.Guess(c.target.literal, c.request.Header)
	d.Wire.StatusOnly = c.request.Via == ViaForwardAuth

	var unmatched *dialect.Fault
	c.pack, unmatched = choose(c.engine.Packs(), c.request.Pack, &c.target)
	if unmatched == nil {
		d.Pack = c.pack.label
		d.Wire.TokenHeader = c.pack.callers.tokenHeader
		c.route, c.tool = c.pack.route(&c.request, &c.target)
		if c.passesUnread() {
			return
		}
	}
	c.room = workroom{c.engine.expanding.Room(), ctx}
	defer c.room.Leave()
	// Whatever else is wrong, the body says how to address the denial.
	found, unreadable := c.read(c.reader)
	c.found = found
	c.unreadable = unreadable
	c.note(found)
	if c.refuse(unmatched) {
		return
	}
	caller, unknown := c.identify(ctx)
	c.input.Caller = caller
	c.unknown = unknown
	defer c.recall(ctx, found.Calls, unknown == nil || unknown == noIdentity)
	d.Caller = caller.ID
	if (c.refuse(unknown) && !c.pack.shadow) || c.refuse(unreadable) {
		return
	}
	in := &c.input
	*in = rules.Input{Request: *found, Stage: d.Stage, Now: c.now, Details: &d.Details, Header: c.request.Header, Caller: caller}
	in.AnonymousState = c.pack.callers.anonymousState
	c.foresee(in)
	d.Findings = append(d.Findings, c.pack.chain.Run(ctx, in)...)
	c.refuseNameless(in.Calls)
	if rules.Deciding(d.Findings) == nil {
		c.refuse(c.plan(in))
	}
	if rules.Deciding(d.Findings) == nil {
		c.settleState(ctx, in)
	}
}

// passesUnread needs a pack to have been chosen.
func (c *check) passesUnread() bool {
	return !c.pack.enabled || (c.route != nil && c.route.api == apiNone)
}

// refuseNameless exists because no rule can match a call with no name, so none would stop it.
func (c *check) refuseNameless(calls []dialect.Call) {
	if rules.Deciding(c.decision.Findings) == nil && slices.ContainsFunc(calls, func(call dialect.Call) bool { return call.Name == "" }) {
		c.refuse(dialect.Faultf(decision.UndeclaredTool, "the call has no name that can be read"))
	}
}

func (c *check) survivePanic() {
	if recover() != nil { // its value may quote the request
		slog.Error("a check panicked", "decision_id", c.decision.ID, "stack", string(debug.Stack()))
		c.refuse(dialect.Faultf(decision.InternalError, "toolgate failed on this request; its error log has the cause"))
	}
}

// refuse records a fault that is no policy's, and reports whether there is one.
func (c *check) refuse(fault *dialect.Fault) bool {
	if fault != nil {
		c.decision.Findings = append(c.decision.Findings, Finding{
			Code: fault.Code, Message: fault.Message, Shadow: c.pack != nil && c.pack.shadow,
		})
	}
	return fault != nil
}

// note copies what the request holds into the decision, which outlives the body.
func (c *check) note(found *dialect.Request) {
	d := &c.decision
	d.Details.RequestedTools = found.Names()
	if c.route != nil {
		d.Stage = decision.StageCall
	}
	for _, call := range found.Calls {
		d.Stage = decision.StageCall
		d.Calls = append(d.Calls, decision.Call{Name: call.Name, Arguments: json.RawMessage(call.JSON)})
	}
	if len(found.RPC) > 0 {
		d.Wire.API = decision.MCP
		d.Wire.Requests = found.RPC
		d.Wire.Batch = found.Body.IsArray()
		query := strings.ReplaceAll(strings.ToLower(c.target.query), "_", "")
		d.Wire.StatusOnly = d.Wire.StatusOnly || (strings.Contains(query, "sessionid=") && c.request.Header.Get("Mcp-Session-Id") == "")
	}
}

func (c *check) observation() Observation {
	seen := Observation{
		Time:      c.now,
		Host:      strings.Clone(c.request.Host),
		Path:      strings.Clone(c.target.sent),
		RequestID: strings.Clone(c.request.Header.Get("X-Request-Id")),
		Decision:  c.decision,
		Took:      c.engine.options.Now().Sub(c.now),
		Trace:     strings.Clone(c.request.trace()),
	}
	if c.pack != nil {
		seen.PackDigest = c.pack.digest
	}
	return seen
}
