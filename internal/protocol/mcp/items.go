package mcp

import (
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// The methods that name a resource or a prompt.
const (
	MethodRead      = "resources/read"
	MethodGetPrompt = "prompts/get"
	methodSubscribe = "resources/subscribe"
	methodListen    = "subscriptions/listen"
	methodComplete  = "completion/complete"
)

// judgedMethods are those that rules read.
var judgedMethods = []string{MethodCall, MethodRead, MethodGetPrompt, methodSubscribe, methodListen, methodComplete}

// judgedMethod returns the one of them that a lenient server would take a method for, or "".
func judgedMethod(sent string) string {
	sent = strings.TrimSpace(sent)
	for _, method := range judgedMethods {
		if strictjson.SameKey(sent, method) {
			return method
		}
	}
	return ""
}

// readItems adds the resources and prompts that a request names. Where a key is
// repeated, each of its values counts, since servers differ in which they take.
func readItems(r *wire.RequestReader, method string, params wire.Value, at string) {
	switch method {
	case MethodRead, methodSubscribe:
		addItems(r, tool.Item{Kind: tool.KindResource, Path: at + "/uri"}, readings("uri", params))
	case MethodGetPrompt:
		addItems(r, tool.Item{Kind: tool.KindPrompt, Path: at + "/name"}, readings("name", params))
	case methodListen:
		wanted := readings("notifications", params)
		// Pydantic can be set to take a field by its Python name too.
		for _, list := range slices.Concat(readings("resourceSubscriptions", wanted...), readings("resource_subscriptions", wanted...)) {
			readSubscriptions(r, list, at+"/notifications/resourceSubscriptions")
		}
	case methodComplete:
		for _, ref := range readings("ref", params) {
			readReference(r, ref, at+"/ref")
		}
	}
}

func readSubscriptions(r *wire.RequestReader, list wire.Value, at string) {
	if !list.IsArray() {
		addItem(r, tool.Item{Kind: tool.KindResource, Name: list.Text(), Path: at})
		return
	}
	for i, uri := range list.Elements() {
		addItem(r, tool.Item{Kind: tool.KindResource, Name: uri.Text(), Path: at + "/" + strconv.Itoa(i)})
	}
}

// readReference reads what a completion is for. A server may go by the keys and not by the type, so both count.
func readReference(r *wire.RequestReader, ref wire.Value, at string) {
	isNamed := func(name wire.Value) bool { return name.Raw != `""` }
	kind := wire.At(ref, "type").Text()
	uris := readings("uri", ref)
	if kind == "ref/resource" || slices.ContainsFunc(uris, isNamed) {
		addItems(r, tool.Item{Kind: tool.KindResource, IsTemplate: true, Path: at + "/uri"}, uris)
	}
	names := readings("name", ref)
	// Some clients send the whole of a listed template, with its name.
	if kind == "ref/prompt" || (kind != "ref/resource" && slices.ContainsFunc(names, isNamed)) {
		addItems(r, tool.Item{Kind: tool.KindPrompt, Path: at + "/name"}, names)
	}
}

func addItems(r *wire.RequestReader, item tool.Item, names []wire.Value) {
	if len(names) == 0 {
		addItem(r, item)
	}
	for _, name := range names {
		item.Name = name.Text()
		addItem(r, item)
	}
}

var errTooManyItems = tool.Errorf(decision.TooLarge, "the request names over %d resources and prompts; send fewer at a time", tool.MaxItems)

func addItem(r *wire.RequestReader, item tool.Item) {
	if len(r.Found.Items) == tool.MaxItems {
		r.Fail(errTooManyItems)
		return
	}
	item.Name = strings.Clone(item.Name)
	r.Found.Items = append(r.Found.Items, item)
}

// addHeaderItem counts a request whose headers alone ask for an item as one for an item with no name.
func addHeaderItem(r *wire.RequestReader, method string) {
	switch judgedMethod(method) {
	case MethodRead, methodSubscribe:
		addItem(r, tool.Item{Kind: tool.KindResource})
	case MethodGetPrompt:
		addItem(r, tool.Item{Kind: tool.KindPrompt})
	}
}

// isItemCode reports whether a code is that of a refused resource or prompt.
func isItemCode(code decision.Code) bool {
	codes := []decision.Code{decision.UndeclaredResource, decision.DeniedResource, decision.UndeclaredPrompt, decision.DeniedPrompt}
	return slices.Contains(codes, code)
}
