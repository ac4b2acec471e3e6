package mcp

import (
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A List is one of the listings that a server gives.
type List struct {
	Method  string
	Key     string // of the entries, in the result
	NameKey string // of what an entry is asked for by
	Kind    tool.Kind
}

// The lists.
var (
	ToolList     = List{Method: MethodList, Key: "tools", NameKey: "name", Kind: tool.KindTool}
	ResourceList = List{Method: "resources/list", Key: "resources", NameKey: "uri", Kind: tool.KindResource}
	TemplateList = List{Method: "resources/templates/list", Key: "resourceTemplates", NameKey: "uriTemplate", Kind: tool.KindResource}
	PromptList   = List{Method: "prompts/list", Key: "prompts", NameKey: "name", Kind: tool.KindPrompt}

	// ItemLists are those of resources and prompts.
	ItemLists = []List{ResourceList, TemplateList, PromptList}
	allLists  = []List{ToolList, ResourceList, TemplateList, PromptList}
)

func (l List) isAskedBy(request wire.RPCRequest) bool {
	return strictjson.SameKey(strings.TrimSpace(request.Method), l.Method)
}

// entryPath points at an entry, from the top of its message.
func (l List) entryPath(index int) string { return "/result/" + l.Key + "/" + strconv.Itoa(index) }

// listedKinds are the kinds of items whose listings are asked for.
func listedKinds(requests []wire.RPCRequest) []tool.Kind {
	var kinds []tool.Kind
	for _, list := range ItemLists {
		if slices.ContainsFunc(requests, list.isAskedBy) {
			kinds = append(kinds, list.Kind)
		}
	}
	return slices.Compact(kinds)
}

// Has reports whether any client could find a list in m.
func (m *Message) Has(list List) bool { return len(readings(list.Key, m.results...)) > 0 }

// Items returns the entries of one of the [ItemLists].
func (m *Message) Items(list List) ([]tool.Item, error) {
	if m.err != nil {
		return nil, m.err
	}
	var c wire.Cursor
	var items []tool.Item
	for i, entry := range c.Get(m.Result, list.Key).Objects() {
		if hasOddKey(entry) {
			c.Fail(errOddKey)
		}
		name := strings.ToValidUTF8(m.text(c.Get(entry, list.NameKey)), "\uFFFD")
		items = append(items, tool.Item{Kind: list.Kind, Name: name, IsTemplate: list == TemplateList, Path: list.entryPath(i)})
	}
	return items, c.Unreadable()
}
