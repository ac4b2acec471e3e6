package protocol

import (
	"bytes"
	"strings"

	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// FetchedContent reports whether a client asks a tool server for content other
// than by a call. The kind is empty for the result of a task.
func FetchedContent(client *Client) (tool.Kind, bool) {
	for _, request := range client.Requests {
		method := strings.TrimSpace(request.Method)
		switch {
		case method == mcp.MethodRead:
			return tool.KindResource, true
		case method == mcp.MethodGetPrompt:
			return tool.KindPrompt, true
		case strictjson.SameKey(method, "tasks/result"), strictjson.SameKey(method, "tasks/get"):
			return "", true
		}
	}
	return "", false
}

// MayHoldAnswer tells a piece of a tool server's stream that brings an answer from pings and notifications.
func MayHoldAnswer(chunk []byte) bool {
	return bytes.Contains(chunk, []byte(`"result"`)) || bytes.Contains(chunk, []byte(`"error"`))
}
