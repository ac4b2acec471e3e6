package protocol

import (
	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/tool"
)

// IsSuccessfulResult reports whether a tool server's message says that a call has succeeded.
func IsSuccessfulResult(message string) bool {
	messages, _, err := mcp.ReadMessages(message)
	if err != nil || len(messages) != 1 {
		return false
	}
	result, err := messages[0].CallResult()
	return err == nil && result.Status == tool.Succeeded
}
