package protocol

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/tool"
)

// A turn can reach the client in the response to a later request, which offers
// no tools: a poll of a run, a session's events, a batch's results. Only the
// path then says where its tools may have come from.

// keptCollections are those in which vendors keep turns, with the stored references that can supply their tools.
var keptCollections = map[string][]string{
	"threads":       {tool.StoredPrefix + "assistant"},
	"sessions":      {tool.StoredPrefix + "agent"},
	"conversations": {tool.StoredPrefix + "agent"},
	"interactions":  {tool.StoredPrefix + "agent"},
	"responses":     {tool.StoredPrefix + "prompt", tool.StoredPrefix + "agent"},
	"batches":       {tool.StoredPrefix + "batch"},
	"files":         {tool.StoredPrefix + "batch"},
}

// freshActions stand where an id would, and begin a turn from the request's own tools.
var freshActions = []string{"compact", "input_tokens", "runs"}

// turnEndpoints end the path of a new turn, whatever a gateway puts before them.
var turnEndpoints = []string{"chat", "completions", "messages", "responses"}

// StoredSources returns the "stored:" names that may have supplied the tools of
// a turn that is read at a path. It returns nil unless the path, in its normal
// form, names something that the vendor keeps.
func StoredSources(path string) []string {
	if slices.Contains(turnEndpoints, path[strings.LastIndexByte(path, '/')+1:]) {
		return nil
	}
	collection := ""
	for segment := range strings.SplitSeq(path, "/") {
		sources := keptCollections[collection]
		if sources != nil && segment != "" && !slices.Contains(freshActions, segment) {
			return sources
		}
		collection = segment
	}
	return nil
}

// fixedCallNames are the names under which vendors' tools are called, where the vendor fixes them.
var fixedCallNames = map[string]string{
	"bash":                          tool.BuiltinPrefix + "bash",
	"computer":                      tool.BuiltinPrefix + "computer",
	"memory":                        tool.BuiltinPrefix + "memory",
	"str_replace_based_edit_tool":   tool.BuiltinPrefix + "text_editor",
	"str_replace_editor":            tool.BuiltinPrefix + "text_editor",
	tool.BuiltinPrefix + "computer": tool.BuiltinPrefix + "computer_use",
}

// OfferedAs returns the vendor's tool that is called under a name, or "". It is
// for a turn whose offer is not at hand to say so.
func OfferedAs(calledName string) string { return fixedCallNames[calledName] }
