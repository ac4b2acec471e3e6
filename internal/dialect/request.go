// Package dialect knows where each API keeps its tools and calls.
//
// Every reader runs on every body. The path and the headers choose only the
// shape of a denial, so a caller cannot hide a tool by mislabelling a request.
package dialect

import (
	"errors"
	"strconv"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

type value = strictjson.Value

// A Request is what a body offers and calls. It shares memory with the body.
type Request struct {
	Body      strictjson.Value
	Tools     []Tool
	Calls     []Call
	RPC       []wire.RPCRequest // ID is empty in a notification
	Task      bool              // a call asks for its result to be fetched later
	Continues bool              // a call brings the input that an earlier answer asked for
}

// MayPrompt reports whether a model may answer the request. Dressing a prompt
// up as a call does not change that.
func (r *Request) MayPrompt() bool {
	for _, object := range r.Body.Objects() {
		for key := range object.Members() {
			switch strictjson.Fold(key) {
			case "messages", "message", "input", "contents", "prompt", "previous_response_id", "conversation", "assistant_id", "tool_outputs", "tools":
				return true
			}
		}
	}
	return len(r.RPC)+len(r.Calls) == 0
}

func jsonFault(err error) error {
	switch {
	case errors.Is(err, strictjson.ErrAmbiguous):
		return Faultf(decision.AmbiguousBody, "%v", err)
	case errors.Is(err, strictjson.ErrTooLarge):
		return Faultf(decision.TooLarge, "%v", err)
	default:
		return Faultf(decision.MalformedBody, "%v", err)
	}
}

// A cursor looks up keys and keeps the first fault. After one, every key is
// absent, so readers need no error handling of their own.
type cursor struct{ fault error }

func (c *cursor) fail(fault error) {
	if c.fault == nil {
		c.fault = fault
	}
}

func (c *cursor) get(object value, key string) value {
	if c.fault != nil || !object.IsObject() {
		return value{}
	}
	member, err := object.Get(key)
	if err != nil {
		c.fault = jsonFault(err)
	}
	return member
}

// either reads a key that protobuf's JSON accepts in two spellings, and
// returns the one that is used.
func (c *cursor) either(object value, camel, snake string) (value, string) {
	first := c.get(object, camel)
	second := c.get(object, snake)
	if second.Raw == "" {
		return first, camel
	}
	if first.Raw != "" {
		c.fail(Faultf(decision.AmbiguousBody, "the keys %q and %q are one field; send only one", camel, snake))
	}
	return second, snake
}

func (c *cursor) twin(object value, camel, snake string) value {
	member, _ := c.either(object, camel, snake)
	return member
}

// child is the pointer to an entry of a list that may also be a lone object.
func child(list value, at string, index int) string {
	if list.IsArray() {
		return at + "/" + strconv.Itoa(index)
	}
	return at
}

func (c *cursor) parse(text string) value {
	root, err := strictjson.ParseString(text)
	if err != nil {
		c.fail(jsonFault(err))
	}
	return root
}

// unreadable is the cursor's fault, as that of a response.
func (c *cursor) unreadable() error {
	if c.fault == nil {
		return nil
	}
	return Unreadable(c.fault.Error())
}
