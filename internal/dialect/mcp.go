package dialect

import (
	"encoding/base64"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// The MCP methods that run a tool, and that list them.
const (
	MethodCall = "tools/call"
	MethodList = "tools/list"
)

const maxMessages = 4096

// mcpMessage reads one JSON-RPC message. A call counts without "jsonrpc" and
// without an id, since servers run those too.
func (r *Reader) mcpMessage(message value, at string) {
	method := r.get(message, "method").Text()
	if strictjson.SameKey(strings.TrimSpace(method), MethodCall) {
		method = MethodCall
	} else if method == "" || !r.get(message, "jsonrpc").Present() {
		return
	}
	if len(r.found.RPC) == maxMessages {
		r.fail(Faultf(decision.TooLarge, "the batch holds over %d messages; send fewer at a time", maxMessages))
		return
	}
	request := wire.RPCRequest{Method: strings.Clone(method)}
	if id := r.get(message, "id"); id.Present() {
		request.ID = strings.Clone(id.Raw)
	}
	if method == MethodCall {
		request.Tool = strings.Clone(r.get(r.get(message, "params"), "name").Text())
	}
	r.found.RPC = append(r.found.RPC, request)

	switch params := r.get(message, "params"); method {
	case MethodCall:
		r.found.Task = r.found.Task || r.get(params, "task").Present()
		r.found.Continues = r.get(params, "inputResponses").Present() || r.get(params, "requestState").Present()
		r.addCall(r.call(r.get(params, "name").Text(), r.get(params, "arguments")), at+"/params")
	case "sampling/createMessage":
		r.request(params, at+"/params", 1)
	}
}

// mcpHeaders holds the mirrored headers to the body, because a proxy may route
// by the one while the server runs the other.
func (r *Reader) mcpHeaders(header http.Header) {
	for _, method := range header["Mcp-Method"] {
		agrees := len(r.found.RPC) > 0 || method != MethodCall
		for _, request := range r.found.RPC {
			agrees = agrees && request.Method == method
		}
		if !agrees {
			r.fail(Faultf(decision.AmbiguousBody, "the Mcp-Method header is not the body's method; make them equal"))
		}
	}
	for _, name := range header["Mcp-Name"] {
		for i := range r.found.Calls {
			if mirrored, ok := MirroredValue(name); !ok || mirrored != r.found.Calls[i].Name {
				r.fail(Faultf(decision.AmbiguousBody, "the Mcp-Name header is not the tool that the body calls; make them equal"))
			}
		}
	}
}

// MirroredValue decodes the value of an Mcp-Name or Mcp-Param-* header.
func MirroredValue(header string) (text string, ok bool) {
	encoded, opens := strings.CutPrefix(header, "=?base64?")
	encoded, closes := strings.CutSuffix(encoded, "?=")
	if !opens || !closes {
		return header, true
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return string(decoded), err == nil
}
