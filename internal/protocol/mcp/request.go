package mcp

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const maxMessages = 4096

// Recognizes implements wire.RequestProtocol. A body of JSON-RPC settles it too, in finishRequest.
func (Protocol) Recognizes(path string, header http.Header) bool {
	hasHeader := len(header["Mcp-Protocol-Version"]) > 0 || len(header["Mcp-Session-Id"]) > 0 || len(header["Mcp-Method"]) > 0
	return hasHeader || wire.LastSegment(path) == "mcp"
}

// Vocabulary implements wire.RequestProtocol.
func (Protocol) Vocabulary() wire.Vocabulary {
	return wire.Vocabulary{Message: readClientMessage, Finish: finishRequest}
}

// ReadRequest has nothing to add: JSON-RPC is never inside a request to a model.
func (Protocol) ReadRequest(*wire.RequestReader, wire.Value, string) {}

// readClientMessage reads one JSON-RPC message. A call counts without "jsonrpc"
// and without an id, since servers run those too.
func readClientMessage(r *wire.RequestReader, message wire.Value, at string) {
	method := r.Get(message, "method").Text()
	if strictjson.SameKey(strings.TrimSpace(method), MethodCall) {
		method = MethodCall
	} else if method == "" || !r.Get(message, "jsonrpc").Present() {
		return
	}
	client := &r.Found.Client
	if len(client.Requests) == maxMessages {
		r.Fail(tool.Errorf(decision.TooLarge, "the batch holds over %d messages; send fewer at a time", maxMessages))
		return
	}
	// The client outlives the body, so it gets copies.
	request := wire.RPCRequest{Method: strings.Clone(method)}
	if id := r.Get(message, "id"); id.Present() {
		request.ID = strings.Clone(id.Raw)
	}
	params := r.Get(message, "params")
	switch method {
	case MethodCall:
		request.Tool = strings.Clone(r.Get(params, "name").Text())
		readCall(r, request.Tool, params, at+"/params")
	case "sampling/createMessage":
		r.Inner(params, at+"/params")
	}
	client.Requests = append(client.Requests, request)
}

func readCall(r *wire.RequestReader, name string, params wire.Value, at string) {
	if r.Get(params, "task").Present() {
		r.Found.ResultUnavailable = "a task delivers it later; call the tool without params.task"
	}
	r.Found.Continues = r.Get(params, "inputResponses").Present() || r.Get(params, "requestState").Present()
	r.AddCall(r.Call(name, r.Get(params, "arguments")), at)
}

// finishRequest reads the headers, and says how the client takes its answers.
// It runs for every request, in whatever protocol.
func finishRequest(r *wire.RequestReader) {
	if r.Source.Shape != wire.Arguments {
		checkMirroredHeaders(r)
	}
	describeTransport(&r.Source, &r.Found)
	if len(r.Found.Calls) > 0 {
		r.Found.HeaderParams = headerParams(r.Source.Header)
	}
}

// checkMirroredHeaders holds the headers to the body, because a proxy may route
// by the one while the server runs the other.
func checkMirroredHeaders(r *wire.RequestReader) {
	requests := r.Found.Client.Requests
	for _, method := range r.Source.Header["Mcp-Method"] {
		agrees := len(requests) > 0 || method != MethodCall
		for _, request := range requests {
			agrees = agrees && request.Method == method
		}
		if !agrees {
			r.Fail(tool.Errorf(decision.AmbiguousBody, "the Mcp-Method header is not the body's method; make them equal"))
		}
	}
	for _, header := range r.Source.Header["Mcp-Name"] {
		name, ok := mirroredValue(header)
		for i := range r.Found.Calls {
			if !ok || name != r.Found.Calls[i].Name {
				r.Fail(tool.Errorf(decision.AmbiguousBody, "the Mcp-Name header is not the tool that the body calls; make them equal"))
			}
		}
	}
}

func describeTransport(source *wire.Source, request *wire.Request) {
	client := &request.Client
	hasSession := source.Header.Get("Mcp-Session-Id") != ""
	hasRequests := len(client.Requests) > 0
	if hasRequests {
		client.API = Name
		client.Batch = request.Body.IsArray()
		// The HTTP+SSE transport names its session in the query.
		query := strings.ReplaceAll(strings.ToLower(source.Query), "_", "")
		client.StatusOnly = strings.Contains(query, "sessionid=") && !hasSession
	}
	request.IsRPC = client.API == Name
	acceptsEvents := strings.Contains(strings.Join(source.Header["Accept"], ","), "text/event-stream")
	listens := source.Method == http.MethodGet && source.Shape == wire.AnyShape && (request.IsRPC || acceptsEvents)
	client.Sessionless = listens && !hasSession
	request.AnswersHaveIDs = hasRequests || listens
	request.Batch = client.Batch
	request.Resumes = listens && request.IsRPC && source.Header.Get("Last-Event-Id") != ""
	request.Lists = slices.ContainsFunc(client.Requests, func(r wire.RPCRequest) bool { return r.Method == MethodList })
	if client.StatusOnly {
		request.ResultUnavailable = "the HTTP+SSE transport sends it on another connection; use Streamable HTTP"
	}
}

func headerParams(header http.Header) []tool.HeaderParam {
	var params []tool.HeaderParam
	for name, values := range header {
		if !strings.HasPrefix(name, "Mcp-Param-") {
			continue
		}
		for _, value := range values {
			text, ok := mirroredValue(value)
			params = append(params, tool.HeaderParam{Name: name, Value: text, Broken: !ok})
		}
	}
	return params
}

// mirroredValue decodes the value of an Mcp-Name or Mcp-Param-* header.
func mirroredValue(header string) (text string, ok bool) {
	encoded, opens := strings.CutPrefix(header, "=?base64?")
	encoded, closes := strings.CutSuffix(encoded, "?=")
	if !opens || !closes {
		return header, true
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	return string(decoded), err == nil
}
