package learn

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// value learns from one JSON value, of whichever kind it is.
func (l *Learner) value(text string) error {
	root, err := strictjson.ParseString(text)
	if err != nil {
		return err
	}
	if !root.IsArray() {
		return l.object(root)
	}
	for i, element := range root.Elements() {
		if err := l.object(element); err != nil {
			return fmt.Errorf("item %d: %w", i+1, err)
		}
	}
	return nil
}

func (l *Learner) object(object strictjson.Value) error {
	switch request, wrapped := member(object, "request"), member(object, "tool"); {
	case !object.IsObject():
		return errors.New("this is not a JSON object; " + knownKinds)
	case hasAny(object, "toolgate_recording"):
		return errors.New("this is a line of a recording; give the recording as serve wrote it, in a file of its own")
	case request.IsString():
		path, _, _ := strings.Cut(member(object, "path").Text(), "?")
		if decoded, err := url.PathUnescape(path); err == nil {
			path = decoded
		}
		return l.request(path, request.Text())
	case isDefinition(wrapped):
		return l.definition(wrapped)
	case isDefinition(object):
		return l.definition(object)
	case hasAny(object, "result", "error") && !hasAny(object, "method"):
		return l.answer(object.Raw)
	case isBareListing(object):
		return l.answer(`{"result":` + object.Raw + `}`)
	}
	before := l.seen
	if err := l.request("", object.Raw); err != nil || l.seen > before {
		return err
	}
	if !hasAny(object, "messages", "input", "contents", "prompt", "method", "tools") {
		return errors.New("this object has no tools, call, messages or result; " + knownKinds)
	}
	return nil
}

func hasAny(object strictjson.Value, keys ...string) bool {
	for key, value := range object.Members() {
		if value.Present() && slices.ContainsFunc(keys, func(wanted string) bool { return strictjson.SameKey(key, wanted) }) {
			return true
		}
	}
	return false
}

func isDefinition(object strictjson.Value) bool {
	return (hasAny(object, "name") && hasAny(object, "inputSchema", "input_schema", "parameters") && !hasAny(object, "arguments", "tools")) ||
		(hasAny(object, "function", "toolSpec", "functionDeclarations", "function_declarations") && !hasAny(object, "id", "tools")) ||
		(member(object, "type").Text() == "function" && hasAny(object, "name"))
}

// isBareListing tells a result from a request, which may hold nothing but tools too.
func isBareListing(object strictjson.Value) bool {
	for key := range object.Members() {
		if !slices.Contains([]string{"tools", "nextCursor", "_meta", "meta", "ttlMs", "cacheScope", "resultType"}, key) {
			return false
		}
	}
	for _, entry := range member(object, "tools").Objects() {
		if hasAny(entry, "inputSchema") {
			return true
		}
	}
	return false
}

func (l *Learner) definition(entry strictjson.Value) error {
	if hasAny(entry, "inputSchema") {
		return l.answer(`{"result":{"tools":[` + entry.Raw + `]}}`)
	}
	return l.request("", `{"tools":[`+entry.Raw+`]}`)
}

func (l *Learner) request(path, body string) error {
	request, fault := new(dialect.Reader).Read(path, nil, []byte(body), engine.DefaultMaxBody)
	if fault == nil {
		fault = l.offers(request.Tools)
	}
	if fault != nil {
		return fmt.Errorf("toolgate would refuse this request as %s: %s", tool.CodeOf(fault), fault.Error())
	}
	for _, call := range request.Calls {
		l.useFunction(call.Name)
	}
	return nil
}

// answer reads what an MCP server sent. A saved session has other results too.
func (l *Learner) answer(text string) error {
	messages, _, fault := mcp.ReadMessages(text)
	if fault != nil {
		return fault
	}
	switch answer := &messages[0]; {
	case answer.Error.Present():
		return fmt.Errorf("this is an error, and no list of tools: %s", summary(answer.Error.Raw))
	case !answer.Tools.Present() && answer.ID == "":
		return errors.New("this result has no tools; " + knownKinds)
	case !answer.Tools.Present():
		return nil
	case !isListOfObjects(answer.Tools):
		return errors.New("the tools of this result are not a list of definitions")
	default:
		l.pageFollows = member(answer.Result, "nextCursor").Text() != ""
		if fault := l.listing(answer, false); fault != nil {
			return fault
		}
		return nil
	}
}

func isListOfObjects(list strictjson.Value) bool {
	for _, element := range list.Elements() {
		if !element.IsObject() {
			return false
		}
	}
	return list.IsArray()
}
