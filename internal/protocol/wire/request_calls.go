package wire

import (
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// AddCall adds the call at a pointer.
func (r *RequestReader) AddCall(call tool.Call, at string) {
	if len(r.Found.Calls) == tool.MaxCalls {
		r.Fail(tool.Errorf(decision.TooLarge, "the body holds over %d calls; send fewer at a time", tool.MaxCalls))
		return
	}
	call.Path = at
	r.Found.Calls = append(r.Found.Calls, call)
}

// readDirectCall reads {name, arguments}. Unless the route says that the body
// is a call, it needs both: assistants, files and stores have names too.
func (r *RequestReader) readDirectCall(body Value, at string) {
	isCallRoute := r.Source.Shape == OneCall
	arguments := r.Get(body, "arguments")
	if arguments.Raw == "" && !isCallRoute {
		return
	}
	name := r.Get(body, "name")
	if name.Raw == "" && !isCallRoute {
		return
	}
	r.AddCall(r.directCall(name.Text(), arguments), at)
}

// directCall takes arguments as applications get them from models: as JSON, as
// JSON in a string, or as a free-form tool's text.
func (r *RequestReader) directCall(name string, arguments Value) tool.Call {
	if !arguments.IsString() {
		return r.Call(name, arguments)
	}
	text := strings.TrimSpace(arguments.Text())
	if text == "" || text[0] == '{' || text[0] == '[' {
		return r.CallFromText(name, text)
	}
	return FreeFormCall(name, arguments.Text())
}
