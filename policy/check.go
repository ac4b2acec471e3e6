package policy

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
	"toolgate.example/toolgate/policy/internal/rules"
)

// A check is one request on its way to a decision.
type check struct {
	engine   *Engine
	request  *Request
	target   target
	now      time.Time
	pack     *Pack
	decision Decision
}

// run collects the findings.
func (c *check) run(ctx context.Context) {
	defer c.survivePanic()
	c.decision.Stage = decision.StageOffer
	c.decision.Wire.API = dialect.Guess(c.target.literal, c.request.Header)

	var fault *dialect.Fault
	if c.pack, fault = choose(c.engine.packs, c.request.Pack, &c.target); fault == nil {
		c.decision.Pack = c.pack.label
		if !c.pack.enabled || c.pack.uninspected(&c.target) {
			return
		}
	}
	reader, _ := c.engine.readers.Get().(*dialect.Reader)
	defer func() {
		reader.Reset()
		c.engine.readers.Put(reader)
	}()
	// Even with no pack, the body says how to address the denial.
	found, unreadable := c.read(reader)
	if c.note(found); fault != nil || unreadable != nil {
		c.refuse(fault, unreadable)
		return
	}
	c.decision.Findings = c.pack.chain.Run(ctx, &rules.Input{Request: *found, Now: c.now, Details: &c.decision.Details})
}

func (c *check) survivePanic() {
	if recover() != nil { // its value may quote the request
		slog.Error("a check panicked", "decision_id", c.decision.ID, "stack", string(debug.Stack()))
		c.refuse(dialect.Faultf(decision.InternalError, "toolgate failed on this request; its error log has the cause"))
	}
}

// refuse records the first of the faults, which are no policy's.
func (c *check) refuse(faults ...*dialect.Fault) {
	for _, fault := range faults {
		if fault != nil {
			c.decision.Findings = append(c.decision.Findings, Finding{
				Code: fault.Code, Message: fault.Message, Shadow: c.pack != nil && c.pack.shadow,
			})
			return
		}
	}
}

// note copies what the request holds into the decision, which outlives the body.
func (c *check) note(found *dialect.Request) {
	d := &c.decision
	d.Details.RequestedTools = found.Names()
	for _, call := range found.Calls {
		d.Stage = decision.StageCall
		d.Calls = append(d.Calls, decision.Call{Name: call.Name, Arguments: json.RawMessage(call.JSON)})
	}
	if len(found.RPC) > 0 {
		d.Wire.API, d.Wire.Requests, d.Wire.Batch = decision.MCP, found.RPC, found.Body.IsArray()
		query := strings.ReplaceAll(strings.ToLower(c.target.query), "_", "")
		d.Wire.Detached = strings.Contains(query, "sessionid=") && c.request.Header.Get("Mcp-Session-Id") == ""
	}
}

// conclude turns the findings into a verdict.
func (c *check) conclude() {
	d := &c.decision
	settle(d)
	if d.Verdict == decision.Block && d.Stage == decision.StageCall {
		d.Effect = decision.Impossible
	}
	isLLM := d.Stage == decision.StageOffer && d.Wire.API != decision.MCP
	if isLLM && c.pack != nil && d.Verdict == decision.Block && d.Code.Status() == http.StatusForbidden {
		d.Wire.Status = c.pack.denyStatus
	}
}

func settle(d *Decision) {
	if deciding := rules.Deciding(d.Findings); deciding != nil {
		d.Verdict, d.Code, d.Policy = decision.Block, deciding.Code, deciding.Policy
	} else if d.Verdict = decision.Allow; len(d.Findings) > 0 {
		d.ShadowVerdict, d.Code, d.Policy = decision.Block, d.Findings[0].Code, d.Findings[0].Policy
	}
	// An empty list is [] in JSON, so that scripts need no test for null.
	d.Findings = orEmpty(d.Findings)
	d.Details.RequestedTools, d.Details.UndeclaredTools = orEmpty(d.Details.RequestedTools), orEmpty(d.Details.UndeclaredTools)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
