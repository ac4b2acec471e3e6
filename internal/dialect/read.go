package dialect

import (
	"net/http"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// A Reader finds tools and calls. It keeps its memory from one body to the
// next, so a [Request] is valid until its Reader is reset.
type Reader struct {
	Room *httpbody.Workspace

	cursor
	found    Request
	parser   strictjson.Parser
	jsonOnly bool // the route takes nothing but calls
	requests int
	budget   int             // values that the arguments may still hold
	servers  map[string]bool // the names in mcp_servers
}

// Reset makes r ready for another body.
func (r *Reader) Reset() {
	r.parser.Release()
	clear(r.found.Tools)
	*r = Reader{Room: r.Room, parser: r.parser, found: Request{Tools: r.found.Tools[:0]}}
}

// Read reads a request. path is percent-decoded, and limit bounds the body
// once it is decompressed. Beside a fault, the Request holds what was found
// before it, which is enough to address a denial.
func (r *Reader) Read(path string, header http.Header, body []byte, limit int) (*Request, error) {
	r.budget = MaxArgumentValues
	root := r.open(header, body, limit)
	r.found.Body = root
	r.storedInPath(path)
	for i, message := range root.Objects() {
		at := child(root, "", i)
		message = message.Indexed()
		r.mcpMessage(message, at)
		r.directCall(message, at)
		r.request(message, at, 0)
		if r.fault != nil {
			break
		}
	}
	r.mcpHeaders(header)
	r.found.detachNames()
	return &r.found, r.fault
}

// request reads one LLM request, at the top or inside depth wrappers.
func (r *Reader) request(body value, at string, depth int) {
	if !body.IsObject() {
		return
	}
	if depth > maxWrappers {
		r.fail(Faultf(decision.TooLarge, "requests are wrapped in each other over %d deep", maxWrappers))
		return
	}
	r.requests++
	if r.requests > maxRequests {
		r.fail(Faultf(decision.TooLarge, "the body holds over %d objects that could be requests; send fewer at a time", maxRequests))
		return
	}
	body = body.Indexed()
	r.mcpServers(r.get(body, "mcp_servers"), at)
	r.toolsOf(body, at)
	r.openAI(body, at, depth)
	r.anthropic(body, at, depth)
	r.gemini(body, at, depth)
	r.bedrock(body, at, depth)
	r.routers(body, at, depth)
}

// wrapped reads the request under a key of object.
func (r *Reader) wrapped(object value, key, at string, depth int) {
	if inner := r.get(object, key); inner.IsObject() {
		r.request(inner, at+"/"+key, depth+1)
	}
}

func (r *Reader) add(tool Tool) {
	if len(r.found.Tools) == MaxTools {
		r.fail(Faultf(decision.TooLarge, "the request offers over %d tools; offer fewer", MaxTools))
		return
	}
	r.found.Tools = append(r.found.Tools, tool)
}

// implied adds a tool that a field brings, with no entry in a list.
func (r *Reader) implied(name, at string) {
	r.add(Tool{Name: name, List: at, Index: -1})
}

// stored adds a reference to tools that the vendor keeps, if object has one.
func (r *Reader) stored(kind string, object value, key, at string) {
	if reference := r.get(object, key); reference.Present() && reference.Raw != `""` {
		r.implied(StoredPrefix+kind, at+"/"+key)
	}
}
