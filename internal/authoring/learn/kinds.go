package learn

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/protocol"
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
	captured := member(object, "request")
	wrapped := member(object, "tool")
	switch {
	case !object.IsObject():
		return errors.New("this is not a JSON object; " + knownKinds)
	case hasAny(object, "toolgate_recording"):
		return errors.New("this is a line of a recording; give the recording as serve wrote it, in a file of its own")
	case captured.IsString():
		return l.request(decodedPath(member(object, "path").Text()), captured.Text())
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
	if err := l.request("", object.Raw); err != nil {
		return err
	}
	isRequest := l.seen > before || hasAny(object, "messages", "input", "contents", "prompt", "method", "tools")
	if !isRequest {
		return errors.New("this object has no tools, call, messages or result; " + knownKinds)
	}
	return nil
}

func decodedPath(target string) string {
	path, _, _ := strings.Cut(target, "?")
	if decoded, err := url.PathUnescape(path); err == nil {
		return decoded
	}
	return path
}

func hasAny(object strictjson.Value, keys ...string) bool {
	for key, value := range object.Members() {
		isWanted := slices.ContainsFunc(keys, func(wanted string) bool { return strictjson.SameKey(key, wanted) })
		if isWanted && value.Present() {
			return true
		}
	}
	return false
}

// isDefinition tells one tool's definition from a call, and from a request.
func isDefinition(object strictjson.Value) bool {
	hasName := hasAny(object, "name")
	hasSchema := hasAny(object, "inputSchema", "input_schema", "parameters")
	wrapsFunction := hasAny(object, "function", "toolSpec", "functionDeclarations", "function_declarations")
	switch {
	case hasName && hasSchema && !hasAny(object, "arguments", "tools"):
		return true
	case wrapsFunction && !hasAny(object, "id", "tools"):
		return true
	default:
		return hasName && member(object, "type").Text() == "function"
	}
}

// isBareListing tells a listing from a request, which may also hold nothing but tools.
func isBareListing(object strictjson.Value) bool {
	for key := range object.Members() {
		if !slices.Contains([]string{"tools", "resources", "resourceTemplates", "prompts", "nextCursor", "_meta", "meta", "ttlMs", "cacheScope", "resultType"}, key) {
			return false
		}
	}
	for _, entry := range member(object, "tools").Objects() {
		if hasAny(entry, "inputSchema") {
			return true
		}
	}
	return hasAny(object, "resources", "resourceTemplates", "prompts")
}

func (l *Learner) definition(entry strictjson.Value) error {
	if hasAny(entry, "inputSchema") {
		return l.answer(`{"result":{"tools":[` + entry.Raw + `]}}`)
	}
	return l.request("", `{"tools":[`+entry.Raw+`]}`)
}

func (l *Learner) request(path, body string) error {
	reader := protocol.NewReader()
	defer reader.Release()
	request, err := reader.Read(&protocol.Source{Path: path, Body: []byte(body), Limit: engine.DefaultMaxBody})
	if err == nil {
		err = l.offers(request.Tools)
	}
	if err != nil {
		return fmt.Errorf("toolgate would refuse this request as %s: %w", tool.CodeOf(err), err)
	}
	for _, item := range request.Items {
		l.useItem(item, sighting{})
	}
	for _, call := range request.Calls {
		l.useFunction(call.Name)
	}
	return nil
}

// answer reads what an MCP server sent. A saved session has other results too.
func (l *Learner) answer(text string) error {
	messages, _, err := mcp.ReadMessages(text)
	if err != nil {
		return err
	}
	answer := &messages[0]
	listsItems, err := l.itemListings(answer)
	switch {
	case err != nil:
		return err
	case listsItems && !answer.Tools.Present():
		l.pageFollows = member(answer.Result, "nextCursor").Text() != ""
		return nil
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
		return l.listing(answer, false)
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
