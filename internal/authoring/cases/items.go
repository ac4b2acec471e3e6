package cases

import (
	"fmt"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/strictjson"
)

// itemLists are the listings of resources and prompts, by the action that asks for each.
var itemLists = map[string]mcp.List{
	"list_resources": mcp.ResourceList,
	"list_templates": mcp.TemplateList,
	"list_prompts":   mcp.PromptList,
}

// itemRequest asks for one resource or prompt.
func itemRequest(method, key, name string) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":1,"method":%q,"params":{%q:%s}}`, method, key, strictjson.Quote(name))
}

// itemListing is the result that a step's listing of resources or prompts stands for.
func (s *step) itemListing() string {
	list := itemLists[s.action]
	var entries []string
	for _, name := range slices.Concat(s.ListResources.Value, s.ListTemplates.Value, s.ListPrompts.Value) {
		entries = append(entries, fmt.Sprintf(`{%q:%s}`, list.NameKey, strictjson.Quote(name)))
	}
	return fmt.Sprintf(`{%q:[%s]}`, list.Key, strings.Join(entries, ","))
}
