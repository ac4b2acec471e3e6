package wire

import (
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	// MaxNesting bounds the requests, or the lists of tools, that are inside each other.
	MaxNesting  = 8
	maxRequests = 250_000 // the largest batch has 100,000, each in a wrapper
)

// A RequestReader walks one request, and hands each part of it to every
// protocol. They add what they find through its methods. Like any [Cursor], it
// keeps the first error.
type RequestReader struct {
	CallDecoder
	Source Source
	Found  Request

	grammar  *Grammar
	parser   strictjson.Parser
	requests int // objects that have been read as requests
	wrappers int // requests around the present one
	lists    int // lists of tools around the present one
	marks    map[string]bool
	item     Item // the present one, kept here so that a history allocates nothing
}

// NewReader returns a reader for one request at a time.
func (g *Grammar) NewReader() *RequestReader { return &RequestReader{grammar: g} }

// Reset ends the use of what r has read. It keeps r's memory for the next request.
func (r *RequestReader) Reset() {
	r.parser.Release()
	tools := r.Found.Tools
	clear(tools)
	*r = RequestReader{grammar: r.grammar, parser: r.parser}
	r.Found.Tools = tools[:0]
}

// Read reads a request. Beside an error, the Request holds what was found
// before it, which is enough to address a denial.
func (r *RequestReader) Read(source *Source) (*Request, error) {
	r.Source = *source
	r.Workspace = source.Workspace
	r.Budget = tool.MaxArgumentValues
	body := r.parseBody()
	switch source.Shape {
	case Arguments:
		r.AddCall(r.Call(source.Tool, body), "")
	case OneCall:
		r.readMessages(body)
		if len(r.Found.Calls) == 0 { // the route says that it is one, whatever it holds
			r.AddCall(r.Call("", Value{}), "")
		}
	default:
		r.readMessages(body)
	}
	r.detachNames()
	r.describe()
	return &r.Found, r.Err()
}

// Skip is [RequestReader.Read] for a request whose body is not to be read. It
// goes by the path and the headers.
func (r *RequestReader) Skip(source *Source) *Request {
	r.Source = *source
	r.describe()
	return &r.Found
}

// parseBody returns an absent value for a body that is empty, or is a harmless form.
func (r *RequestReader) parseBody() Value {
	source := &r.Source
	options := httpbody.JSONOptions{Limit: source.Limit, Workspace: source.Workspace, RefuseForms: source.Shape != AnyShape}
	text, err := httpbody.JSON(source.Header, source.Body, options)
	if err != nil || text == nil {
		r.Fail(err)
		return Value{}
	}
	body, err := r.parser.Parse(text)
	if err != nil {
		r.Fail(JSONError(err))
	}
	return body
}

func (r *RequestReader) readMessages(body Value) {
	r.Found.Body = body
	if r.Source.Shape == AnyShape {
		for _, read := range r.grammar.paths {
			read(r, r.Source.Path)
		}
	}
	for i, message := range body.Objects() {
		if r.Err() != nil {
			return
		}
		at := Child(body, "", i)
		message = message.Indexed()
		for _, read := range r.grammar.messages {
			read(r, message, at)
		}
		r.readDirectCall(message, at)
		r.readRequest(message, at)
	}
}

// readRequest has every protocol read an object that could be a request to a model.
func (r *RequestReader) readRequest(body Value, at string) {
	r.requests++
	if r.requests > maxRequests {
		r.Fail(tool.Errorf(decision.TooLarge, "the body holds over %d objects that could be requests; send fewer at a time", maxRequests))
		return
	}
	body = body.Indexed()
	for _, read := range r.grammar.beforeTools {
		read(r, body, at)
	}
	r.ToolsOf(body, at)
	for _, protocol := range r.grammar.protocols {
		protocol.ReadRequest(r, body, at)
	}
	r.readFields(body, at)
}

// Inner reads a request that is wrapped in the present one, if body is an object.
func (r *RequestReader) Inner(body Value, at string) {
	if !body.IsObject() {
		return
	}
	if r.wrappers == MaxNesting {
		r.Fail(tool.Errorf(decision.TooLarge, "requests are wrapped in each other over %d deep", MaxNesting))
		return
	}
	r.wrappers++
	r.readRequest(body, at)
	r.wrappers--
}

// Wrapped reads the request under a key of the object at a pointer.
func (r *RequestReader) Wrapped(object Value, key, at string) {
	if inner := r.Get(object, key); inner.IsObject() {
		r.Inner(inner, at+"/"+key)
	}
}

// Mark notes a fact for a protocol that needs it later in the same request.
func (r *RequestReader) Mark(fact string) {
	if r.marks == nil {
		r.marks = map[string]bool{}
	}
	r.marks[fact] = true
}

// Marked reports whether a fact has been marked.
func (r *RequestReader) Marked(fact string) bool { return r.marks[fact] }

// detachNames copies the names out of the body, in one allocation, because
// decisions keep them after the body's buffer is used again.
func (r *RequestReader) detachNames() {
	size := 0
	r.eachName(func(name *string) { size += len(*name) })
	var copies strings.Builder
	copies.Grow(size)
	r.eachName(func(name *string) {
		start := copies.Len()
		copies.WriteString(*name)
		*name = copies.String()[start:]
	})
}

func (r *RequestReader) eachName(visit func(*string)) {
	for i := range r.Found.Tools {
		offered := &r.Found.Tools[i]
		visit(&offered.Name)
		for j := range offered.OtherNames {
			visit(&offered.OtherNames[j])
		}
	}
	for i := range r.Found.Calls {
		visit(&r.Found.Calls[i].Name)
	}
}
