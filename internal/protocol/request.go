// Package protocol reads requests and responses in every protocol, and writes
// denials in the caller's own.
//
// Every reader runs on every body and every event. The path and the headers
// choose only the shape of a denial, so a caller cannot hide a tool by
// mislabelling a request.
package protocol

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// The types that the protocols share with the engine.
type (
	// A Client is what toolgate must know of a request to read its response and to answer it.
	Client = wire.Client
	// A Denial is a decision that does not allow, with all that its reply needs.
	Denial = wire.Denial
	// A Part is one thing in a response for the rules to judge.
	Part = wire.Part
)

// A Shape is what a route says that a body is.
type Shape int

// The shapes.
const (
	AnyShape  Shape = iota // whatever a protocol finds in it
	Arguments              // the arguments of one tool
	OneCall                // {name, arguments}
)

// A Source is an HTTP request to read.
type Source struct {
	Method     string
	Path       string // percent-decoded
	NormalPath string // as the most lenient server reads it
	Query      string
	Header     http.Header
	Body       []byte

	Shape Shape
	Tool  string // whose Arguments the body is

	Limit     int // bounds the body once it is decompressed
	Workspace *httpbody.Workspace
}

// A Request is what was read. It is valid until its [Reader] is released.
type Request struct {
	tool.Message
	Client Client
	// IsRPC says that the caller speaks to a tool server, and not to a model.
	IsRPC bool
	// StoresTools says that the vendor keeps the offered tools for later
	// turns, whose responses toolgate may not see.
	StoresTools bool
	// ResultUnavailable, if set, says why a call's result will not be in the response.
	ResultUnavailable string
	// AliasErr, if set, says why the calls in the response could not be named.
	AliasErr error
}

// A Reader reads one request. Readers are pooled for their memory.
type Reader struct {
	reader  dialect.Reader
	request Request
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// NewReader returns a Reader, which the caller must release.
func NewReader() *Reader {
	r, _ := readers.Get().(*Reader)
	return r
}

// Release ends the use of r and of what it has read.
func (r *Reader) Release() {
	r.reader.Reset()
	r.reader.Room = nil
	r.request = Request{}
	readers.Put(r)
}

// Read reads a request. Beside an error, the Request holds what was found
// before it, which is enough to address a denial.
func (r *Reader) Read(source *Source) (*Request, error) {
	r.reader.Room = source.Workspace
	var found *dialect.Request
	var err error
	switch source.Shape {
	case Arguments:
		found, err = r.reader.ReadREST(source.Tool, source.Header, source.Body, source.Limit)
	case OneCall:
		found, err = r.reader.ReadCall(source.Header, source.Body, source.Limit)
	default:
		found, err = r.reader.Read(source.Path, source.Header, source.Body, source.Limit)
	}
	return r.describe(source, found), err
}

// Skip is [Reader.Read] for a request whose body is not to be read: it goes by the path and the headers.
func (r *Reader) Skip(source *Source) *Request { return r.describe(source, &dialect.Request{}) }

func (r *Reader) describe(source *Source, found *dialect.Request) *Request {
	request := &r.request
	request.Message = tool.Message{Tools: found.Tools, Calls: found.Calls, Body: found.Body, Continues: found.Continues}
	request.Prompts = source.Shape == AnyShape && found.MayPrompt()
	request.StoresTools = dialect.StoresTools(source.NormalPath)
	for i := range request.Tools {
		request.Tools[i].SeenWhenCalled = dialect.SeenWhenCalled(&request.Tools[i])
	}
	client := &request.Client
	client.API = dialect.Guess(source.Path, source.Header)
	if request.Prompts {
		stream, _ := found.Body.Get("stream")
		client.Offers = len(found.Tools) > 0
		client.Streams = stream.Raw == "true" || dialect.PathStreams(source.Path)
		client.Aliases, request.AliasErr = found.Aliases()
	}
	describeRPC(source, found, request)
	return request
}

func describeRPC(source *Source, found *dialect.Request, request *Request) {
	client := &request.Client
	hasSession := source.Header.Get("Mcp-Session-Id") != ""
	if len(found.RPC) > 0 {
		client.API = dialect.MCP
		client.Requests = found.RPC
		client.Batch = found.Body.IsArray()
		query := strings.ReplaceAll(strings.ToLower(source.Query), "_", "")
		client.StatusOnly = strings.Contains(query, "sessionid=") && !hasSession
	}
	request.IsRPC = client.API == dialect.MCP
	acceptsEvents := strings.Contains(strings.Join(source.Header["Accept"], ","), "text/event-stream")
	listens := source.Method == http.MethodGet && source.Shape == AnyShape && (request.IsRPC || acceptsEvents)
	client.Sessionless = listens && !hasSession
	request.AnswersHaveIDs = len(found.RPC) > 0 || listens
	request.Batch = client.Batch
	request.Resumes = listens && request.IsRPC && source.Header.Get("Last-Event-Id") != ""
	request.Lists = slices.ContainsFunc(found.RPC, func(r wire.RPCRequest) bool { return r.Method == dialect.MethodList })
	switch {
	case client.StatusOnly:
		request.ResultUnavailable = "the HTTP+SSE transport sends it on another connection; use Streamable HTTP"
	case found.Task:
		request.ResultUnavailable = "a task delivers it later; call the tool without params.task"
	}
	if len(found.Calls) == 0 {
		return
	}
	for name, values := range source.Header {
		if !strings.HasPrefix(name, "Mcp-Param-") {
			continue
		}
		for _, value := range values {
			text, ok := dialect.MirroredValue(value)
			request.HeaderParams = append(request.HeaderParams, tool.HeaderParam{Name: name, Value: text, Broken: !ok})
		}
	}
}

// RecordedTool restores a tool from its Name, its Path, and its Entry or [Outline].
func RecordedTool(name, path, entry string) tool.Tool {
	restored := dialect.RecordedTool(name, path, entry)
	restored.SeenWhenCalled = dialect.SeenWhenCalled(&restored)
	return restored
}

// Outline is as much of a vendor's tool as says who runs it. The rest may hold keys.
func Outline(offered *tool.Tool) string { return dialect.Outline(offered) }

// InputSchemas returns the JSON of each tool's schema, or "" where it has none.
func InputSchemas(tools []tool.Tool) []string { return dialect.InputSchemas(tools) }

// ReadReport reads an application's word on how a call ended. It also returns the result's JSON.
func ReadReport(body string) (tool.Result, string, error) { return dialect.ReadReport(body) }
