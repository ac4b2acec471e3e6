package tool

import (
	"iter"
	"slices"
	"strconv"

	"toolgate.example/toolgate/internal/strictjson"
)

// A Message is what a protocol has read in a request, or in one part of a
// response. It shares memory with the body.
type Message struct {
	Tools  []Tool // offered or listed
	Calls  []Call // made or proposed
	Items  []Item // resources and prompts, asked for or listed
	Result Result // of the one call, at the result stage

	// Of a request.
	Body         strictjson.Value
	HeaderParams []HeaderParam
	ListsItems   []Kind // the kinds of items whose listings it asks for

	Prompts   bool // a model may answer it
	Lists     bool // it asks a server for its tools
	Batch     bool // it is a list of messages, each with an answer of its own
	Resumes   bool // it takes up an interrupted stream of results
	Continues bool // its call brings the input that an earlier answer asked for
	// AnswersHaveIDs says that each answer in the response names the request that it is for.
	AnswersHaveIDs bool

	// CallID is the client's own name for its call. It is unique only within the Session.
	// Cancels are those of the calls that it gives up.
	CallID  string
	Cancels []string
	// Session is empty if the client has none. EndsSession gives up all its calls.
	Session     string
	EndsSession bool
	// CancelsQueue says that the client sends one message at a time, so it
	// cannot cancel a call while that call is held.
	CancelsQueue bool

	// Of a part of a stream that brings all the answers of a session.
	OpensSession bool   // it is the first, and has the Session
	AnswerID     string // as JSON
	IsHandshake  bool   // the answer starts the conversation
}

// A HeaderParam is a header that repeats an argument of a call, for proxies to route by.
type HeaderParam struct {
	Name   string // in canonical form
	Value  string // decoded
	Broken bool   // it cannot be decoded
}

// Names lists the tools that are offered or called, each once.
func (m *Message) Names() []string {
	names := make([]string, 0, len(m.Tools)+len(m.Calls))
	for i := range m.Tools {
		names = append(names, m.Tools[i].Name)
	}
	for i := range m.Calls {
		names = append(names, m.Calls[i].Name)
	}
	seen := make(map[string]bool, len(names))
	return slices.DeleteFunc(names, func(name string) bool {
		isRepeat := seen[name]
		seen[name] = true
		return name == "" || isRepeat
	})
}

// BesideCalls yields, with their pointers, the parts of the body that are
// neither a call's name and arguments nor its envelope.
func (m *Message) BesideCalls() iter.Seq2[string, strictjson.Value] {
	return func(yield func(string, strictjson.Value) bool) {
		isCall := map[string]bool{}
		for _, call := range m.Calls {
			isCall[call.Path] = true
		}
		for i, object := range m.Body.Objects() {
			at := ""
			if m.Body.IsArray() {
				at = "/" + strconv.Itoa(i)
			}
			if !yieldBesideCalls(object, at, isCall, yield) {
				return
			}
		}
	}
}

func yieldBesideCalls(object strictjson.Value, at string, isCall map[string]bool, yield func(string, strictjson.Value) bool) bool {
	for key, member := range object.Members() {
		isEnvelope := key == "jsonrpc" || key == "id" || key == "method"
		isPartOfCall := isCall[at] && (key == "name" || key == "arguments")
		if isEnvelope || isPartOfCall {
			continue
		}
		here := at + strictjson.Step(key)
		var more bool
		if isCall[here] {
			more = yieldBesideCalls(member, here, isCall, yield)
		} else {
			more = yield(here, member)
		}
		if !more {
			return false
		}
	}
	return true
}
