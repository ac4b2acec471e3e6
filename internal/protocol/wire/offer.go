package wire

import (
	"iter"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Tools that several vendors switch on with a field of the request.
const (
	WebSearch   = tool.BuiltinPrefix + "web_search"
	MultiAgent  = tool.BuiltinPrefix + "multi_agent" // the tools that start subagents, and talk to them
	Environment = tool.BuiltinPrefix + "environment" // a machine on which an agent has a shell
)

// References to something at the vendor that can bring tools.
const (
	StoredAgent  = tool.StoredPrefix + "agent"
	StoredBatch  = tool.StoredPrefix + "batch"
	StoredPrompt = tool.StoredPrefix + "prompt"
)

// MaxOtherName bounds each of a tool's other names, in bytes. A tool has
// several, and each is a copy.
const MaxOtherName = 1024

// A Place is where a request offers a tool. The fields are those of [tool.Tool].
type Place struct {
	Entry string
	List  string
	Index int
}

// PlaceAt is the place that a pointer names.
func PlaceAt(pointer string) Place { return Place{List: pointer, Index: -1} }

// Path is the JSON pointer to the place.
func (p Place) Path() string {
	offered := p.tool("")
	return offered.Path()
}

// Within is the place of a member of the entry at p.
func (p Place) Within(key string) Place {
	return Place{Entry: p.Entry, List: p.Path() + "/" + key, Index: -1}
}

func (p Place) tool(name string) tool.Tool {
	return tool.Tool{Name: name, Entry: p.Entry, List: p.List, Index: p.Index}
}

// Entries yields the entries of the list at a place, each with its own place.
// A lone value stands in for a list of one. It stops at the first error.
func (r *RequestReader) Entries(list Value, place Place) iter.Seq2[Value, Place] {
	return func(yield func(Value, Place) bool) {
		if list.Present() && !list.IsArray() {
			yield(list, place)
			return
		}
		for i, entry := range list.Elements() {
			if r.Err() != nil || !yield(entry, Place{Entry: place.Entry, List: place.List, Index: i}) {
				return
			}
		}
	}
}

func (r *RequestReader) offer(offered tool.Tool) {
	if len(r.Found.Tools) == tool.MaxTools {
		r.Fail(tool.Errorf(decision.TooLarge, "the request offers over %d tools; offer fewer", tool.MaxTools))
		return
	}
	r.Found.Tools = append(r.Found.Tools, offered)
}

// Offer adds a tool by its whole name, which is empty if it has none that can be read.
func (r *RequestReader) Offer(place Place, name string) {
	offered := place.tool(name)
	if kind, isBuiltin := strings.CutPrefix(name, tool.BuiltinPrefix); isBuiltin {
		offered.OtherNames = []string{kind}
	}
	r.offer(offered)
}

// OfferFunction adds the caller's own function, from the object that has its name and schema.
func (r *RequestReader) OfferFunction(place Place, definition Value) {
	offered := place.tool(r.Get(definition, "name").Text())
	offered.Definition = definition.Raw
	r.offer(offered)
}

// OfferPrefixed adds a tool whose name is a prefix and a text. If name is no text, the tool has no name.
func (r *RequestReader) OfferPrefixed(place Place, prefix string, name Value) {
	text := name.Text()
	if text == "" {
		r.Offer(place, "")
		return
	}
	r.Offer(place, prefix+text)
}

// A Builtin is a tool that a vendor defines, as a request asks for it.
type Builtin struct {
	Kind    string // its type, or its key in snake case
	Written string // Kind as it was sent, if that differs
	Label   string // the name that the caller gives it, if any, and that calls then have
}

// OfferBuiltin adds a vendor's tool. Its other names are those that a person
// sees in the request, and so might write in a list of denied tools.
func (r *RequestReader) OfferBuiltin(place Place, builtin Builtin) {
	offered := place.tool(tool.BuiltinName(builtin.Kind))
	offered.CalledAs = builtin.Label
	unprefixed := offered.Name[len(tool.BuiltinPrefix):]
	offered.OtherNames = distinct(builtin.Written, builtin.Kind, tool.Undated(builtin.Kind), unprefixed, offered.CalledAs)
	r.offer(offered)
}

// OfferServer adds a remote MCP server under each address that its entry
// gives. Its label is only the caller's word, so it is no more than another name.
func (r *RequestReader) OfferServer(place Place, entry Value) {
	before := len(r.Found.Tools)
	for _, path := range r.grammar.serverAddresses {
		if address := r.Dig(entry, path...); address.Present() {
			r.OfferPrefixed(place, tool.MCPPrefix, address)
		}
	}
	if len(r.Found.Tools) == before {
		r.Offer(place, "")
	}
	kind := r.Get(entry, "type").Text()
	if !r.grammar.serverTypes[kind] {
		kind = ""
	}
	r.AddOtherNames(before, kind, r.Get(entry, "name").Text(), r.Get(entry, "server_label").Text(), r.Get(entry, "connector_id").Text())
}

// AddOtherNames gives more names to the tools from an index of Found.Tools on.
func (r *RequestReader) AddOtherNames(from int, names ...string) {
	for i := from; i < len(r.Found.Tools); i++ {
		offered := &r.Found.Tools[i]
		offered.OtherNames = append(offered.OtherNames, distinct(names...)...)
	}
}

// OfferStored adds a "stored:" tool if the object at a pointer has a reference under a key.
func (r *RequestReader) OfferStored(name string, object Value, key, at string) {
	if reference := r.Get(object, key); reference.Present() && reference.Raw != `""` {
		r.Offer(PlaceAt(at+"/"+key), name)
	}
}

// OfferAgents adds [StoredAgent] for references to agents whose tools the
// request gains, unless the list or the text is empty.
func (r *RequestReader) OfferAgents(references Value, at string) {
	if references.Present() && strings.Trim(references.Raw, "[]\" \t\r\n") != "" {
		r.Offer(PlaceAt(at), StoredAgent)
	}
}

// OfferBuiltinsBy adds a "builtin:" tool for each entry of a field that names one under a key.
func (r *RequestReader) OfferBuiltinsBy(key string, field Field) {
	for entry, place := range r.Entries(field.Value, PlaceAt(field.Path())) {
		if name := r.Get(entry, key); name.Present() {
			r.OfferPrefixed(place, tool.BuiltinPrefix, name)
		}
	}
}

// distinct returns the names, each once. It leaves out those that are empty,
// and those that are longer than any vendor accepts.
func distinct(names ...string) []string {
	kept := make([]string, 0, len(names))
	for _, name := range names {
		if name != "" && len(name) <= MaxOtherName && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}
