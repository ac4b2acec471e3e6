package dialect

import (
	"errors"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// directCall reads {name, arguments}. Alone, a name is no call: assistants,
// files and stores have names too.
func (r *Reader) directCall(body value, at string) {
	if arguments := r.get(body, "arguments"); arguments.Raw != "" || r.jsonOnly {
		if name := r.get(body, "name"); name.Raw != "" || r.jsonOnly {
			r.addCall(r.dispatched(name.Text(), arguments), at)
		}
	}
}

// dispatched takes arguments as applications get them from models: as JSON, as
// JSON in a string, or as a free-form tool's text.
func (r *Reader) dispatched(name string, arguments value) Call {
	if !arguments.IsString() {
		return r.call(name, arguments)
	}
	text := strings.TrimSpace(arguments.Text())
	if text == "" || text[0] == '{' || text[0] == '[' {
		return r.callFromJSON(name, text)
	}
	return freeFormCall(name, arguments.Text())
}

func (r *Reader) call(name string, arguments value) Call {
	if !arguments.Present() {
		return Call{Name: name, JSON: "{}", Arguments: map[string]strictjson.Tree{}}
	}
	if fault := r.Room.GrowForTree(arguments.Raw); fault != nil {
		r.fail(fault)
		return Call{Name: name}
	}
	tree, err := arguments.Decode(&r.budget)
	if err != nil {
		fault := jsonFault(err)
		r.fail(Faultf(tool.CodeOf(fault), "in the arguments of %.80q: %s", name, fault.Error()))
	}
	return Call{Name: name, JSON: arguments.Raw, Arguments: tree}
}

func (r *Reader) callFromJSON(name, text string) Call {
	if strings.TrimSpace(text) == "" {
		return r.call(name, value{})
	}
	arguments, err := strictjson.ParseString(text)
	if errors.Is(err, strictjson.ErrMalformed) {
		return Call{Name: name, JSON: strictjson.Quote(text), Arguments: text, Broken: err.Error()}
	}
	if err != nil {
		r.fail(jsonFault(err))
	}
	return r.call(name, arguments)
}

func freeFormCall(name, text string) Call {
	return Call{Name: name, JSON: `{"input":` + strictjson.Quote(text) + `}`, Arguments: map[string]strictjson.Tree{"input": text}}
}

func (r *Reader) addCall(call Call, at string) {
	if len(r.found.Calls) == MaxCalls {
		r.fail(Faultf(decision.TooLarge, "the body holds over %d calls; send fewer at a time", MaxCalls))
		return
	}
	call.Path = at
	r.found.Calls = append(r.found.Calls, call)
}
