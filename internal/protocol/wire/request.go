package wire

import (
	"net/http"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/tool"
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
	// ListsRepeats lists a tool for each request of a batch that offers it, as an edit needs.
	ListsRepeats bool
}

// A Request is what was read. It shares memory with the body and with its
// reader, except for the names of its tools and calls, and its Client.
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
	// OmitsRepeats says that a batch offers some of the Tools in more places than are listed.
	OmitsRepeats bool
	// AliasErr, if set, says why the calls in the response could not be named.
	AliasErr error
}
