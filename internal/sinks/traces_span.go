package sinks

import (
	"cmp"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// This file names and describes spans by OpenTelemetry's semantic conventions
// for MCP servers and for GenAI's execute_tool.

// maxSpanTools keeps an agent's whole toolbox out of every span.
const maxSpanTools = 16

const executeTool = "execute_tool"

// A span is one message under a decision.
type span struct {
	decision  *decision.Decision
	operation *tool.Operation
}

func (s span) isMCP() bool { return s.operation.Method != "" }

func (s span) isCall() bool {
	if s.isMCP() {
		return s.operation.Method == "tools/call"
	}
	return s.decision.Stage == decision.StageCall
}

// toolName is empty unless the span is about the call of one tool.
func (s span) toolName() string {
	d := s.decision
	isAboutCalls := d.Stage == decision.StageProposal || d.Stage == decision.StageResult
	switch {
	case s.isMCP():
		return spanName(s.operation.Tool)
	case s.isCall() && len(d.Calls) > 0:
		return spanName(d.Calls[0].Name)
	case isAboutCalls && len(d.Details.RequestedTools) == 1:
		return spanName(d.Details.RequestedTools[0])
	default:
		return ""
	}
}

func (s span) nameAndKind() (string, trace.SpanKind) {
	switch {
	case s.isMCP():
		return withTarget(s.operation.Method, cmp.Or(s.toolName(), s.operation.Prompt)), trace.SpanKindServer
	case s.isCall():
		return withTarget(executeTool, s.toolName()), trace.SpanKindInternal
	default:
		return "toolgate " + string(s.decision.Stage), trace.SpanKindServer
	}
}

func withTarget(operation, target string) string {
	return validText(strings.TrimSpace(operation + " " + target))
}

// errorType is empty unless the operation failed. A call or an MCP request fails
// whenever it is refused, and any other span only when toolgate could not decide.
func (s span) errorType() string {
	d := s.decision
	isRefused := d.Verdict == decision.Block || d.Verdict == decision.Pending
	switch {
	case !isRefused:
		return ""
	case s.operation.ToolError:
		return "tool_error"
	case s.isMCP(), s.isCall(), d.Code.Status() >= http.StatusInternalServerError:
		return cmp.Or(s.operation.ErrorCode, string(d.Code))
	default:
		return ""
	}
}

// attributes leave out the findings, whose messages may quote a key of the arguments.
func (s span) attributes() []attribute.KeyValue {
	var attributes []attribute.KeyValue
	add := func(name, value string) {
		if value != "" {
			attributes = append(attributes, attribute.String(name, validText(value)))
		}
	}
	o := s.operation
	if s.isCall() {
		add("gen_ai.operation.name", executeTool)
	}
	add("gen_ai.tool.name", s.toolName())
	add("gen_ai.prompt.name", o.Prompt)
	add("mcp.method.name", o.Method)
	add("mcp.resource.uri", o.Resource)
	add("mcp.session.id", o.Session)
	add("mcp.protocol.version", o.Version)
	add("jsonrpc.request.id", o.ID)
	add("rpc.response.status_code", o.ErrorCode)
	add("error.type", s.errorType())
	if s.isMCP() && o.IsPiped {
		add("network.transport", "pipe")
	} else if s.isMCP() {
		add("network.transport", "tcp")
		add("network.protocol.name", "http")
	}

	d := s.decision
	if d.Code != decision.UnknownCall { // the id of an unknown call is the client's text
		add("toolgate.decision_id", d.ID)
	}
	add("toolgate.stage", string(d.Stage))
	add("toolgate.pack", d.Pack)
	add("toolgate.verdict", string(d.Verdict))
	add("toolgate.code", string(d.Code))
	add("toolgate.policy", d.Policy)
	add("toolgate.shadow_verdict", string(d.ShadowVerdict))
	add("toolgate.effect", string(d.Effect))
	if tools := d.Details.RequestedTools; len(tools) > 0 {
		first := tools[:min(len(tools), maxSpanTools)]
		attributes = append(attributes, attribute.StringSlice("toolgate.tools", spanNames(first)))
	}
	return attributes
}

func spanNames(tools []string) []string {
	names := make([]string, len(tools))
	for i, name := range tools {
		names[i] = spanName(name)
	}
	return names
}

// spanName names a remote server by its host alone, since its path may be a
// secret and traces travel further than the log.
func spanName(name string) string {
	name = validText(tool.Display(name))
	scheme, address, isURL := strings.Cut(name, "://")
	if !isURL {
		return name
	}
	host, _, _ := strings.Cut(address, "/")
	return scheme + "://" + host
}

// validText is needed because one string that is not UTF-8 would fail the export of its whole batch.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }
