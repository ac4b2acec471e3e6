package wire

import (
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// ToolsOf reads the "tools" of the object at a pointer.
func (r *RequestReader) ToolsOf(object Value, at string) {
	if list := r.Get(object, "tools"); list.Present() {
		r.ToolList(list, at+"/tools")
	}
}

// ToolList reads the list of tools at a pointer.
func (r *RequestReader) ToolList(list Value, at string) {
	for entry, place := range r.Entries(list, PlaceAt(at)) {
		place.Entry = entry.Raw
		r.ToolEntry(entry, place)
	}
}

// NestedToolList reads a list of tools that is inside an entry of another.
func (r *RequestReader) NestedToolList(list Value, place Place) {
	if r.lists == MaxNesting {
		r.Fail(tool.Errorf(decision.TooLarge, "namespaces of tools nest over %d deep", MaxNesting))
		return
	}
	r.lists++
	for entry, entryPlace := range r.Entries(list, place) {
		r.ToolEntry(entry, entryPlace)
	}
	r.lists--
}

// ToolEntry reads one entry of a list of tools. An entry that different
// servers would read as different tools offers them all. One that nobody
// understands is a tool with no name, which no pack can declare.
func (r *RequestReader) ToolEntry(entry Value, place Place) {
	entry = entry.Indexed()
	before := len(r.Found.Tools)
	kind := r.Get(entry, "type")
	name := r.Get(entry, "name")

	isFunction := r.isFunctionType(kind.Text())
	understood := false
	if !isFunction {
		understood = r.readTyped(entry, place, kind.Text(), name.Text())
	} else if kind.Present() && !kind.IsString() {
		r.Offer(place, "")
	}
	// A router that does not know the type passes an entry with a schema on as a function.
	if name.Present() && (isFunction || r.hasSchema(entry)) {
		r.OfferFunction(place, entry)
	}
	for _, key := range [...]string{"function", "custom"} {
		if definition := r.Get(entry, key); definition.Present() {
			r.OfferFunction(place, definition)
		}
	}

	isKeyed := !kind.Present() && len(r.Found.Tools) == before
	hasToolKey := r.readToolKeys(entry, place, isKeyed)
	understood = understood || (isKeyed && hasToolKey)
	if len(r.Found.Tools) == before && !understood {
		r.Offer(place, "")
	}
}

func (r *RequestReader) isFunctionType(kind string) bool {
	return kind == "" || kind == "function" || kind == "custom" || r.grammar.functionTypes[kind]
}

func (r *RequestReader) hasSchema(entry Value) bool {
	return r.Get(entry, "input_schema").Present() || r.Get(entry, "parameters").Present()
}

// readTyped reads an entry whose type is not a function's. Its result is that of a [TypeReader].
func (r *RequestReader) readTyped(entry Value, place Place, kind, name string) (understood bool) {
	if read := r.grammar.toolTypes[kind]; read != nil {
		return read(r, entry, place)
	}
	if r.grammar.serverTypes[kind] {
		r.OfferServer(place, entry)
	} else {
		r.OfferBuiltin(place, Builtin{Kind: kind, Label: name})
	}
	return true
}

// readToolKeys reads the tools that an entry names by key, and reports whether
// there is such a key, even one that offers nothing. The keys that protocols
// list count in any entry. In a keyed one, with no type and no name, all do.
func (r *RequestReader) readToolKeys(entry Value, place Place, isKeyed bool) (found bool) {
	for key, member := range entry.Members() {
		if describesFunction(key) {
			continue
		}
		if r.Err() != nil {
			return false
		}
		read := BuiltinKey
		listed, isListed := r.grammar.toolKeys[strictjson.Fold(key)]
		if isListed {
			read = listed.read
			member = r.getToolKey(entry, listed)
		}
		if member.Present() && (isListed || isKeyed) {
			found = true
			read(r, key, member, place)
		}
	}
	return found
}

// getToolKey looks a key up again, to refuse one that is repeated or recased.
func (r *RequestReader) getToolKey(entry Value, key toolKey) Value {
	if key.camel == key.snake {
		return r.Get(entry, key.camel)
	}
	return r.Either(entry, key.camel, key.snake)
}

func describesFunction(key string) bool {
	switch key {
	case "type", "name", "function", "custom", "description", "parameters",
		"input_schema", "inputSchema", "strict", "cache_control", "defer_loading":
		return true
	default:
		return false
	}
}

// BuiltinKey is the [KeyReader] of a key that is the name of a vendor's tool.
// Such a vendor accepts the key in snake case and in camel case.
func BuiltinKey(r *RequestReader, key string, _ Value, place Place) {
	before := len(r.Found.Tools)
	r.OfferBuiltin(place, Builtin{Kind: tool.SnakeCase(key), Written: key})
	if camel := tool.CamelCase(key); camel != key {
		r.AddOtherNames(before, camel)
	}
}
