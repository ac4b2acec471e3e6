package wire

import (
	"errors"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A CallDecoder is a [Cursor] that also decodes the arguments of calls.
type CallDecoder struct {
	Cursor
	Workspace *httpbody.Workspace
	// Budget counts the values that arguments may still hold.
	Budget int
}

// Call decodes arguments that came as JSON. Absent ones are {}.
func (d *CallDecoder) Call(name string, arguments Value) tool.Call {
	if !arguments.Present() {
		return tool.Call{Name: name, JSON: "{}", Arguments: map[string]strictjson.Tree{}}
	}
	if err := d.Workspace.GrowForTree(arguments.Raw); err != nil {
		d.Fail(err)
		return tool.Call{Name: name}
	}
	tree, err := arguments.Decode(&d.Budget)
	if err != nil {
		d.Fail(tool.Errorf(tool.CodeOf(JSONError(err)), "in the arguments of %.80q: %v", name, err))
	}
	return tool.Call{Name: name, JSON: arguments.Raw, Arguments: tree}
}

// CallFromText decodes arguments that came as JSON inside a string. Text that
// is not JSON gives a call that is Broken.
func (d *CallDecoder) CallFromText(name, text string) tool.Call {
	if strings.TrimSpace(text) == "" {
		return d.Call(name, Value{})
	}
	arguments, err := strictjson.ParseString(text)
	if errors.Is(err, strictjson.ErrMalformed) {
		return tool.Call{Name: name, JSON: strictjson.Quote(text), Arguments: text, Broken: err.Error()}
	}
	if err != nil {
		d.Fail(JSONError(err))
	}
	return d.Call(name, arguments)
}

// FreeFormCall is a call to a tool that takes plain text, which becomes its argument "input".
func FreeFormCall(name, text string) tool.Call {
	return tool.Call{
		Name:      name,
		JSON:      `{"input":` + strictjson.Quote(text) + `}`,
		Arguments: map[string]strictjson.Tree{"input": text},
	}
}
