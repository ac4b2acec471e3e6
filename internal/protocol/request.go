package protocol

import (
	"sync"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// The types that the protocols share with the engine.
type (
	// A Source is an HTTP request to read.
	Source = wire.Source
	// A Request is what was read. It is valid until its [Reader] is released.
	Request = wire.Request
	// A Client is what toolgate must know of a request to read its response and to answer it.
	Client = wire.Client
	// An RPCRequest is a JSON-RPC message from the client.
	RPCRequest = wire.RPCRequest
	// A Denial is a decision that does not allow, with all that its reply needs.
	Denial = wire.Denial
	// A Part is one thing in a response for the rules to judge.
	Part = wire.Part
)

// What a route says that a body is.
const (
	AnyShape  = wire.AnyShape  // whatever a protocol finds in it
	Arguments = wire.Arguments // the arguments of one tool
	OneCall   = wire.OneCall   // {name, arguments}
)

// A Reader reads one request. Readers are pooled for their memory.
type Reader struct{ reader *wire.RequestReader }

var readers = sync.Pool{New: func() any { return &Reader{reader: grammar.NewReader()} }}

// NewReader returns a Reader, which the caller must release.
func NewReader() *Reader {
	r, _ := readers.Get().(*Reader)
	return r
}

// Release ends the use of r and of what it has read.
func (r *Reader) Release() {
	r.reader.Reset()
	readers.Put(r)
}

// Read reads a request. Beside an error, the Request holds what was found
// before it, which is enough to address a denial.
func (r *Reader) Read(source *Source) (*Request, error) { return r.reader.Read(source) }

// Skip is [Reader.Read] for a request whose body is not to be read: it goes by the path and the headers.
func (r *Reader) Skip(source *Source) *Request { return r.reader.Skip(source) }

// PathStreams reports whether a path by itself asks for a stream.
func PathStreams(path string) bool { return wire.PathStreams(path) }

// PathReturnsBulk reports whether a path asks for embeddings or images, which can be very large.
func PathReturnsBulk(path string) bool { return grammar.PathReturnsBulk(path) }

// PathDownloads reports whether a path asks for the content of a file.
func PathDownloads(path string) bool { return wire.PathDownloads(path) }
