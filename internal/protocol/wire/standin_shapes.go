package wire

import (
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// WriteToolCall is the [WholeWriter] of an entry of "tool_calls".
func WriteToolCall(entry Value, standIn *StandIn) string {
	function := At(entry, "function")
	custom := At(entry, "custom")
	switch {
	case function.IsObject():
		return With(entry, Set("function", WriteFunction(function, standIn)))
	case custom.IsObject():
		return With(entry, Set("custom", Renamed(custom, Set("input", standIn.Quoted()))))
	default:
		return standIn.In(entry, "parameters")
	}
}

// WriteFunction is the [WholeWriter] of {name, arguments}. The arguments are in a string unless they were an object.
func WriteFunction(function Value, standIn *StandIn) string {
	if At(function, "arguments").IsObject() {
		return standIn.In(function, "arguments")
	}
	return Renamed(function, Set("arguments", standIn.Quoted()))
}

// WithAt is [With] for the object at a path of keys.
func WithAt(object Value, path []string, changes ...Member) string {
	if len(path) == 0 {
		return With(object, changes...)
	}
	return With(object, Set(path[0], WithAt(At(object, path[0]), path[1:], changes...)))
}

// EditEach returns a list with some of its elements edited, and reports whether
// any was. An element that becomes "" is left out.
func EditEach(list Value, edit func(index int, element Value) (string, bool)) (string, bool) {
	var kept []string
	isChanged := false
	for index, element := range list.Elements() {
		edited, ok := edit(index, element)
		if !ok {
			edited = element.Raw
		}
		if edited != "" {
			kept = append(kept, edited)
		}
		isChanged = isChanged || ok
	}
	return Array(kept...), isChanged
}

// Rewritten is one event with other data.
func Rewritten(event stream.Event, data string) []stream.Event {
	return []stream.Event{{Name: event.Name, Data: data}}
}

// Sibling is an event of a type, which is named as another is: by its type, or otherwise.
func Sibling(event stream.Event, eventType, kind, members string) stream.Event {
	sibling := stream.Event{Name: event.Name, Data: `{"type":` + strictjson.Quote(kind) + "," + members + "}"}
	if event.Name == eventType {
		sibling.Name = kind
	}
	return sibling
}
