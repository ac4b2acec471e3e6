package engine

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
)

// maxTraceContext is the length of tracestate that W3C asks to have passed on.
const maxTraceContext = 512

// operations describes a request for its spans: one for each MCP message, or else one for all of it.
func (c *check) operations(a *Answer) []tool.Operation {
	var refusal string
	if a.Reply != nil {
		refusal = a.Reply.Body
	}
	header := c.request.Header
	operations := protocol.Operations(c.read, header, refusal)
	if len(operations) == 0 {
		operations = []tool.Operation{{}}
	}

	conceal := func(text string) string { return text }
	if concealer, redacts := concealerOf(c.pack); redacts {
		concealer.Learn(c.input.Calls)
		conceal = concealer.Text
	}
	for i := range operations {
		o := &operations[i]
		o.IsPiped = c.transport.Piped
		if header.Get("Traceparent") != "" {
			o.HTTPState = strings.Join(header["Tracestate"], ",")
		}
		for _, text := range []*string{&o.Method, &o.ID, &o.Session, &o.Tool, &o.Prompt, &o.Resource, &o.Version} {
			*text = strings.Clone(tool.Display(conceal(*text)))
		}
		// A trace context is of no use once it is changed.
		for _, text := range []*string{&o.Parent, &o.State, &o.HTTPState} {
			if len(*text) > maxTraceContext || conceal(*text) != *text {
				*text = ""
			}
			*text = strings.Clone(*text)
		}
	}
	return operations
}

// responseOperation is what the span of a response keeps of its request's, or nil if that is nothing.
func responseOperation(operations []tool.Operation) *tool.Operation {
	first := &operations[0]
	kept := tool.Operation{Parent: first.Parent, State: first.State, HTTPState: first.HTTPState, Session: first.Session}
	if len(operations) == 1 {
		kept.ID = first.ID
	}
	if kept == (tool.Operation{}) {
		return nil
	}
	return &kept
}
