package dialect

import (
	"errors"
	"iter"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// A Call is one use of a tool.
type Call struct {
	Name string // empty if it has none that can be read
	Path string // the JSON pointer to the call

	// JSON and Arguments are the same arguments, as text and decoded. Where
	// they came as a string that is not JSON, both are that string, and Broken
	// says what is wrong with it.
	JSON      string
	Arguments strictjson.Tree
	Broken    string
}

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
	if fault := r.Room.ForTree(arguments.Raw); fault != nil {
		r.fail(fault)
		return Call{Name: name}
	}
	tree, err := arguments.Decode(&r.budget)
	if err != nil {
		fault := jsonFault(err)
		r.fail(Faultf(fault.Code, "in the arguments of %.80q: %s", name, fault.Message))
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

// BesideCalls yields, with their pointers, the parts of the body that are
// neither a call's name and arguments nor its JSON-RPC envelope.
func (r *Request) BesideCalls() iter.Seq2[string, strictjson.Value] {
	return func(yield func(string, strictjson.Value) bool) {
		isCall := map[string]bool{}
		for _, call := range r.Calls {
			isCall[call.Path] = true
		}
		var walk func(object value, at string) bool
		walk = func(object value, at string) bool {
			for key, member := range object.Members() {
				more := true
				switch here := at + strictjson.Step(key); {
				case key == "jsonrpc" || key == "id" || key == "method", isCall[at] && (key == "name" || key == "arguments"):
				case isCall[here]:
					more = walk(member, here)
				default:
					more = yield(here, member)
				}
				if !more {
					return false
				}
			}
			return true
		}
		for i, message := range r.Body.Objects() {
			if !walk(message, child(r.Body, "", i)) {
				return
			}
		}
	}
}
