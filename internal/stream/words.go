package stream

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// callWords mark a call. No format has a call, a piece of one or an MCP message without one of these
// words, unless an escape or a wide encoding hides it.
var callWords = []string{"_call", "-call", "functioncall", "toolcall", "tool_use", "tooluse", "invocationinput", "delta", "jsonrpc", `\u`, "\x00"}

// MayHoldCall reports whether any client, however lenient, could find something to judge in text.
func MayHoldCall(text string) bool {
	text = strictjson.Fold(text)
	return slices.ContainsFunc(callWords, func(word string) bool { return strings.Contains(text, word) })
}
