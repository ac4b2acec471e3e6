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
	call, err := d.decodeCall(name, arguments)
	if err != nil {
		d.Fail(tool.Errorf(tool.CodeOf(JSONError(err)), "in the arguments of %.80q: %v", name, err))
	}
	return call
}

// decodeCall returns what is wrong with the arguments. Want of memory fails the cursor instead.
func (d *CallDecoder) decodeCall(name string, arguments Value) (tool.Call, error) {
	if !arguments.Present() {
		return tool.Call{Name: name, JSON: "{}", Arguments: map[string]strictjson.Tree{}}, nil
	}
	if err := d.Workspace.GrowForTree(arguments.Raw); err != nil {
		d.Fail(err)
		return tool.Call{Name: name}, nil
	}
	tree, err := arguments.Decode(&d.Budget)
	return tool.Call{Name: name, JSON: arguments.Raw, Arguments: tree}, err
}

// CallFromText decodes arguments that came as JSON inside a string. Text that
// is not JSON gives a call that is Broken.
func (d *CallDecoder) CallFromText(name, text string) tool.Call {
	if strings.TrimSpace(text) == "" {
		return d.Call(name, Value{})
	}
	arguments, err := strictjson.ParseString(text)
	if errors.Is(err, strictjson.ErrMalformed) {
		return brokenCall(name, text, err)
	}
	if err != nil {
		d.Fail(JSONError(err))
	}
	return d.Call(name, arguments)
}

// CallFromText decodes a proposal's arguments. Those that have no one reading,
// or are over a limit, give a call that is Broken: only a rule that reads them refuses it.
func (a *Assembler) CallFromText(name, text string) tool.Call {
	if strings.TrimSpace(text) == "" {
		return a.Call(name, Value{})
	}
	arguments, err := strictjson.ParseString(text)
	if err != nil {
		return brokenCall(name, text, err)
	}
	call, err := a.decodeCall(name, arguments)
	if err != nil {
		return brokenCall(name, text, err)
	}
	return call
}

func brokenCall(name, text string, cause error) tool.Call {
	return tool.Call{Name: name, JSON: strictjson.Quote(text), Arguments: text, Broken: cause.Error()}
}

// FreeFormCall is a call to a tool that takes plain text, which becomes its argument "input".
func FreeFormCall(name, text string) tool.Call {
	return tool.Call{
		Name:      name,
		JSON:      `{"input":` + strictjson.Quote(text) + `}`,
		Arguments: map[string]strictjson.Tree{"input": text},
	}
}
