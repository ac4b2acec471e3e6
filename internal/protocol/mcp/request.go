package mcp

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol/wire"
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

// readClientMessage reads one JSON-RPC message. One that rules read counts without
// "jsonrpc" and without an id, since servers run those too.
func readClientMessage(r *wire.RequestReader, message wire.Value, at string) {
	written := r.Get(message, "method")
	if written.IsArray() && r.Get(message, "jsonrpc").Present() { // JavaScript takes ["a"] for "a"
		r.Fail(tool.Errorf(decision.AmbiguousBody, "the JSON-RPC method is a list; send it as a string"))
		return
	}
	method := written.Text()
	if judged := judgedMethod(method); judged != "" {
		method = judged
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
	id := r.Get(message, "id")
	if id.Present() {
		request.ID = strings.Clone(id.Raw)
	}
	params := r.Get(message, "params")
	switch method {
	case MethodCall:
		request.Tool = strings.Clone(r.Get(params, "name").Text())
		readCall(r, request.Tool, params, at+"/params")
		if id.Present() {
			r.Found.CallID = callID(id)
		}
	case "notifications/cancelled":
		if cancelled := r.Get(params, "requestId"); cancelled.Present() {
			r.Found.Cancels = append(r.Found.Cancels, callID(cancelled))
		}
	case "sampling/createMessage":
		r.Inner(params, at+"/params")
	default:
		readItems(r, method, params, at+"/params")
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

// callID spells an id in one way, as a server that takes "1" or 1.0 for 1 would. A long integer stays exact.
func callID(id wire.Value) string {
	if id.IsString() {
		return strings.Clone(id.Text())
	}
	whole, fraction, _ := strings.Cut(id.Raw, ".")
	if strings.Trim(fraction, "0") == "" {
		return strings.Clone(whole)
	}
	return strings.Clone(id.Raw)
}

// finishRequest reads the headers, and says how the client takes its answers.
// It runs for every request, in whatever protocol.
func finishRequest(r *wire.RequestReader) {
	if r.Source.Shape == wire.AnyShape {
		checkIsJSON(r)
	}
	if r.Source.Shape != wire.Arguments {
		checkHeaders(r)
	}
	describeSession(&r.Source, &r.Found)
	describeAnswers(&r.Source, &r.Found)
	if len(r.Found.Calls) > 0 {
		r.Found.HeaderParams = headerParams(r.Source.Header)
	}
}

var (
	errNotJSON    = tool.Errorf(decision.MalformedBody, "the body is not JSON in UTF-8; send a JSON-RPC message")
	errNotMessage = tool.Errorf(decision.MalformedBody, "the body is JSON, but no object; send a JSON-RPC message")
	errEncoding   = tool.Errorf(decision.UnsupportedBody, "the body's content-encoding cannot be read; use gzip, zstd or none")
)

// checkIsJSON gives a body that no MCP server could read the error that such a
// server would. The general one advises passing the route unread, which would ungate the server.
func checkIsJSON(r *wire.RequestReader) {
	source := &r.Source
	isRead := r.Found.Body.Present() || len(source.Body) == 0
	if isRead || !isForServer(source, &r.Found) {
		return
	}
	if tool.CodeOf(r.Err()) == decision.MalformedBody {
		r.Found.Client.API = Name
		return
	}
	if err := whyNoMessage(source, r.Err()); err != nil {
		r.Found.Client.API = Name
		r.Cursor = wire.Cursor{} // which would keep the first error
		r.Fail(err)
	}
}

// whyNoMessage returns nil where the general reading of the body stands, with or without its readErr.
func whyNoMessage(source *wire.Source, readErr error) error {
	wasRefused := readErr != nil
	if wasRefused && tool.CodeOf(readErr) != decision.UnsupportedBody {
		return nil
	}
	encoding := source.Header["Content-Encoding"]
	if !wasRefused && httpbody.Encoding(encoding) != "" { // it may be on a route that is not to be read
		return nil
	}
	body, err := httpbody.Decompress(encoding, source.Body, source.Limit, source.Workspace)
	if tool.CodeOf(err) == decision.UnsupportedBody {
		return errEncoding
	}
	if err != nil {
		return err
	}
	text := bytes.TrimSpace(body)
	opensAsJSON := bytes.IndexAny(text, "{[") == 0
	// curl labels any body as a form. A real one, such as OAuth's, has fields.
	isForm := !wasRefused && bytes.Contains(text, []byte("="))
	switch {
	case len(body) == 0, isForm, opensAsJSON && wasRefused:
		return nil //nolint:nilerr // the caller reports readErr
	case json.Valid(text):
		return errNotMessage
	default:
		return errNotJSON
	}
}

// isForServer reports whether a request whose body says nothing is for an MCP server.
func isForServer(source *wire.Source, request *wire.Request) bool {
	_, hasSession := sessionInQuery(source.Query)
	acceptsBoth := accepts(source, "application/json") && accepts(source, "text/event-stream")
	return request.Client.API == Name || hasSession || acceptsBoth
}

func accepts(source *wire.Source, mediaType string) bool {
	return slices.ContainsFunc(source.Header["Accept"], func(value string) bool {
		return strings.Contains(strings.ToLower(value), mediaType)
	})
}

// describeSession tells Streamable HTTP, which names a session in a header,
// from the older HTTP+SSE, which names it in the query.
func describeSession(source *wire.Source, request *wire.Request) {
	request.Session = strings.Clone(source.Header.Get("Mcp-Session-Id"))
	if request.Session != "" {
		request.EndsSession = source.Method == http.MethodDelete
		return
	}
	if len(request.Client.Requests) == 0 {
		return
	}
	if session, isHTTPSSE := sessionInQuery(source.Query); isHTTPSSE {
		request.Session = strings.Clone(session)
		request.Client.StatusOnly = true
		request.CancelsQueue = true
		request.ResultUnavailable = ResultOnStream
	}
}

// ResultOnStream says why the result of a call on HTTP+SSE cannot be judged.
const ResultOnStream = "the HTTP+SSE transport sends it on another connection; use Streamable HTTP"

// describeAnswers says what the response will bring.
func describeAnswers(source *wire.Source, request *wire.Request) {
	client := &request.Client
	hasRequests := len(client.Requests) > 0
	if hasRequests {
		client.API = Name
		client.Batch = request.Body.IsArray()
	}
	request.IsRPC = client.API == Name
	isPlainGET := source.Method == http.MethodGet && source.Shape == wire.AnyShape
	listens := isPlainGET && (request.IsRPC || accepts(source, "text/event-stream"))
	client.Sessionless = listens && request.Session == ""
	request.AnswersHaveIDs = hasRequests || listens
	request.Batch = client.Batch
	request.Resumes = listens && request.IsRPC && source.Header.Get("Last-Event-Id") != ""
	request.Lists = slices.ContainsFunc(client.Requests, func(r wire.RPCRequest) bool { return r.Method == MethodList })
	request.ListsItems = listedKinds(client.Requests)
}
