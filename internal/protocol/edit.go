package protocol

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A ForcedError says that a request makes the model call a tool that an edit would remove.
type ForcedError struct{ Edit tool.Edit }

func (e *ForcedError) Error() string {
	return "the request's tool choice forces a call to it, so it cannot be left out"
}

// Apply returns a request's body with the edits made, and those that could be made.
func Apply(request *Request, edits []tool.Edit) (body []byte, made []tool.Edit, err error) {
	byTool := map[string]tool.Edit{}
	for _, edit := range edits {
		byTool[allNames(edit.Offer)] = edit
	}
	leaves := func(offered *tool.Tool) bool { return byTool[allNames(offered)].Offer != nil }

	var patch strictjson.Patch
	removed, forced := grammar.RemoveOffers(request, leaves, &patch)
	if forced != nil {
		return nil, nil, &ForcedError{byTool[allNames(forced)]}
	}
	for _, offered := range removed {
		edit := byTool[allNames(offered)]
		edit.Path = offered.Path()
		made = append(made, edit)
	}
	return request.Body.Patched(&patch), made, nil
}

// allNames is the same for two tools only if no rule can tell them apart by name.
func allNames(offered *tool.Tool) string {
	return strictjson.Quote(offered.Name) + strings.Join(offered.OtherNames, "\n")
}

// isForToolServer reports whether a request is JSON-RPC, such as a client's
// answer to a server's question, and has nothing that could prompt a model.
func isForToolServer(request *Request) bool {
	if grammar.HasPromptKey(request.Body) {
		return false
	}
	isRPC := false
	for _, message := range request.Body.Objects() {
		version, _ := message.Get("jsonrpc") // a key that is ambiguous proves nothing
		if !version.Present() {
			return false
		}
		isRPC = true
	}
	return isRPC
}
