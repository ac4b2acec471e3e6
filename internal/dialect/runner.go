package dialect

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// answeredPlaces are where a request offers tools for its own response. Those
// of a session, an agent or a batch are called where toolgate may not look.
var answeredPlaces = []string{"tools", "functions", "toolConfig", "tool_config", "input", "messages", "system",
	"additionalModelRequestFields", "generateContentRequest", "generate_content_request", "request"}

// StoresTools reports whether a path, in its normal form, is one where a vendor
// keeps the request's tools for later turns.
func StoresTools(path string) bool {
	if strings.Contains(path, "/realtime/") {
		return true
	}
	for range 2 { // a collection, or one of its members
		var last string
		path, last = path[:max(0, strings.LastIndexByte(path, '/'))], path[strings.LastIndexByte(path, '/')+1:]
		switch strictjson.Fold(last) {
		case "agents", "assistants", "cachedcontents", "sessions":
			return true
		case "completions", "responses", "messages", "chat":
			return false
		}
	}
	return false
}

// SeenWhenCalled reports whether every call to the tool comes back in a
// response, and is found there under the tool's name.
func SeenWhenCalled(t *Tool) bool {
	place, _, _ := strings.Cut(strings.TrimPrefix(t.List, "/"), "/")
	if t.Name == "" || VendorRuns(t.Name) || !slices.Contains(answeredPlaces, place) {
		return false
	}
	var c cursor
	switch entry := (value{Raw: t.Entry}); t.Name {
	case BuiltinPrefix + "shell":
		environment := c.get(entry, "environment")
		return (!environment.Present() || c.get(environment, "type").Text() == "local") && c.fault == nil
	case BuiltinPrefix + "tool_search", BuiltinPrefix + "video_read":
		return c.get(entry, "execution").Text() == "client"
	case computerUse: // Gemini's actions have names of their own, and new ones appear
		return c.get(entry, "type").Text() == "computer_use_preview"
	default:
		return true
	}
}

const (
	computerUse   = BuiltinPrefix + "computer_use"
	toolsetSuffix = "_toolset"
	maxAliasBytes = 8 << 10
)

var computerActions = [...]string{
	BuiltinPrefix + "computer", "open_web_browser", "wait_5_seconds", "go_back", "go_forward", "search", "navigate",
	"click_at", "hover_at", "type_text_at", "key_combination", "scroll_document", "scroll_at", "drag_and_drop",
}

// Aliases finds the vendors' tools that are called by another name than their type.
func (r *Request) Aliases() (aliases Aliases, fault error) {
	var c cursor
	size := 0
	add := func(called, offered string) {
		if called == "" || size > maxAliasBytes || slices.Contains(aliases[called], offered) {
			return
		}
		if aliases == nil {
			aliases = Aliases{}
		}
		if aliases[called] == nil && called != offered && slices.ContainsFunc(r.Tools, func(t Tool) bool { return t.Name == called }) {
			aliases[called] = []string{called}
		}
		aliases[called] = append(aliases[called], offered)
		size = size + len(called) + len(offered)
	}
	for i := range r.Tools {
		tool := &r.Tools[i]
		if tool.Name == computerUse {
			for _, action := range computerActions {
				add(action, computerUse)
			}
		}
		if strings.HasPrefix(tool.Name, BuiltinPrefix) {
			add(c.get(value{Raw: tool.Entry}, "name").Text(), tool.Name)
			add(c.get(value{Raw: tool.Entry}, "actionGroupName").Text(), tool.Name)
			if strings.HasSuffix(tool.Name, toolsetSuffix) { // only to say that it was offered
				add(tool.Name, tool.Name)
			}
		}
	}
	if size > maxAliasBytes {
		return nil, Faultf(decision.TooLarge, "the request gives the vendor's own tools too many names; offer each once")
	}
	return aliases, c.fault
}
