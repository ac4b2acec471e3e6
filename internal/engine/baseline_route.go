package engine

import (
	"context"
	"slices"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// readUnrouted reads a request's body as if it were on no route.
func (e *Engine) readUnrouted(c *check) (*protocol.Request, error) {
	source := e.source(c)
	source.Shape = protocol.AnyShape
	source.Tool = ""
	return c.readAgain(&source)
}

// isRPCOrOffer reports whether a request is to an MCP server, or offers a model tools.
func isRPCOrOffer(read *protocol.Request) bool { return read.IsRPC || len(read.Tools) > 0 }

// dropShadowRoute leaves a request to the other layer, if a route of the one in shadow would have it refused as ambiguous.
func (e *Engine) dropShadowRoute(c *check) {
	router := c.pack.Baseline()
	if c.route.Unrouted == rules.BaselineLayer {
		router = c.pack.Own()
	}
	if !router.Shadow() {
		return
	}
	if read, err := e.readUnrouted(c); err != nil || !isRPCOrOffer(read) {
		return
	}
	c.route = pack.Route{Layer: c.route.Unrouted}
	c.pack = c.pack.Layer(c.route.Layer)
	c.shadow = c.pack.Shadow()
	c.routeMethod = ""
	c.input.RoutePath = ""
}

// judgeUnrouted is for a route of calls that only one layer has. The other also
// judges the body as it would read it alone, or a route could pass off
// any request as the arguments of a harmless tool.
func (e *Engine) judgeUnrouted(ctx context.Context, c *check, j *judgement) {
	layer := c.pack.Own()
	if c.route.Unrouted == rules.BaselineLayer {
		layer = c.pack.Baseline()
	}
	findings := e.unroutedFindings(ctx, c)
	for i := range findings {
		findings[i].Pack = layer.Label()
		findings[i].Shadow = findings[i].Shadow || layer.Shadow()
	}
	j.Report(findings...)
}

func (e *Engine) unroutedFindings(ctx context.Context, c *check) []decision.Finding {
	const cure = "; if this path takes only calls, give the baseline and the pack the same route"
	read, err := e.readUnrouted(c)
	if err != nil {
		return []decision.Finding{{Code: tool.CodeOf(err), Message: err.Error() + cure}}
	}
	hidesTraffic := isRPCOrOffer(read)
	isSameCall := func(a, b tool.Call) bool { return a.Name == b.Name && a.JSON == b.JSON }
	if !hidesTraffic && slices.EqualFunc(read.Calls, c.input.Calls, isSameCall) {
		return nil
	}

	in := c.input
	in.Message = read.Message
	in.NotForModel = true // redaction has searched the same text as arguments
	if len(in.Calls) == 0 {
		in.Stage = decision.StageOffer
	}
	layers := c.pack.Chain().Layers()
	run := layers.Own.Run
	if c.route.Unrouted == rules.BaselineLayer {
		run = layers.RunBaseline
	}
	outcome, err := run(ctx, &in)
	switch {
	case tool.Deciding(outcome.Findings) != nil:
		return outcome.Findings
	case err != nil:
		return []decision.Finding{{Code: tool.CodeOf(errOutOfTime), Message: errOutOfTime.Error()}}
	case hidesTraffic, !outcome.Needs.IsEmpty(), outcome.Needs.Result:
		return []decision.Finding{{Code: decision.AmbiguousBody, Message: "without its route, this body reads as another request" + cure}}
	}
	return nil
}
