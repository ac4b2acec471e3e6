// Package dialect knows where each API keeps its tools and calls.
//
// Every reader runs on every body. The path and the headers choose only the
// shape of a denial, so a caller cannot hide a tool by mislabelling a request.
package dialect

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// Limits on one body.
const (
	MaxTools          = 4096
	MaxCalls          = 256
	MaxArgumentValues = 1_000_000
	maxRequests       = 250_000 // the largest batch has 100,000, each in a wrapper
	maxWrappers       = 8
)

// The prefixes of tools that are not the caller's own functions.
const (
	BuiltinPrefix = "builtin:"
	MCPPrefix     = "mcp:"
	StoredPrefix  = "stored:"
)

type value = strictjson.Value

// A Request is what a body offers and calls. It shares memory with the body.
type Request struct {
	Body      strictjson.Value
	Tools     []Tool
	Calls     []Call
	RPC       []decision.RPCRequest // ID is empty in a notification
	Task      bool                  // a call asks for its result to be fetched later
	Continues bool                  // a call brings the input that an earlier answer asked for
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

// A Tool is one offer.
type Tool struct {
	Name  string // empty if the entry has none that can be read
	Entry string // the JSON of the list entry that offers it, if one does
	list  string
	index int
}

// Path is the JSON pointer to the offer.
func (t *Tool) Path() string {
	if t.index < 0 {
		return t.list
	}
	return t.list + "/" + strconv.Itoa(t.index)
}

// Pin identifies the whole of a tool's definition, whatever its key order and
// spacing. A definition that repeats a key has none.
func (t *Tool) Pin() string {
	canonical, err := strictjson.Canonical(t.Entry)
	if err != nil {
		return "none, since it repeats a key or is not valid Unicode"
	}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(canonical))
}

// A Fault is why a body cannot be read.
type Fault struct {
	Code    decision.Code
	Message string
}

// Faultf makes a Fault.
func Faultf(code decision.Code, format string, args ...any) *Fault {
	return &Fault{code, fmt.Sprintf(format, args...)}
}

func jsonFault(err error) *Fault {
	switch {
	case errors.Is(err, strictjson.ErrAmbiguous):
		return &Fault{decision.AmbiguousBody, err.Error()}
	case errors.Is(err, strictjson.ErrTooLarge):
		return &Fault{decision.TooLarge, err.Error()}
	default:
		return &Fault{decision.MalformedBody, err.Error()}
	}
}

// A cursor looks up keys and keeps the first fault. After one, every key is
// absent, so readers need no error handling of their own.
type cursor struct{ fault *Fault }

func (c *cursor) fail(fault *Fault) {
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
func (c *cursor) unreadable() *Fault {
	if c.fault == nil {
		return nil
	}
	return Unreadable(c.fault.Message)
}
