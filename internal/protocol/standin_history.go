package protocol

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
)

var (
	// historyKeys are where requests have their conversation.
	historyKeys = []string{"messages", "input", "contents", "chat_history"}
	// keptHistoryKeys refer to a conversation that the vendor keeps.
	keptHistoryKeys = []string{"previous_response_id", "conversation", "conversation_id", "previous_interaction_id", "assistant_id"}

	modelRoles = []string{"assistant", "model", "chatbot"}
	// modelTypes are those of the model's items that have no role, and are no call.
	modelTypes = []string{"reasoning", "thought", "model_output"}
	// callKeys lead from an entry of a history to the calls in it.
	callKeys = []string{"tool_calls", "function", "custom", "function_call", "content", "toolUse", "parts", "functionCall"}
)

// maxCallKeys is the length of the longest way from an entry to a call.
const maxCallKeys = 2

// VendorKeepsHistory reports whether a request goes on from turns that it does
// not hold. The vendor would keep a blocked call, and never see its stand-in.
func VendorKeepsHistory(body wire.Value, normalPath string) bool {
	refersToHistory := slices.ContainsFunc(keptHistoryKeys, func(key string) bool {
		reference := wire.At(body, key)
		return reference.IsObject() || reference.Text() != ""
	})
	return refersToHistory || StoredSources(normalPath) != nil
}

// BlockedTurns counts the model's latest turns in a request that each have a stand-in.
func BlockedTurns(body wire.Value) int {
	if inner := wire.At(body, "request"); inner.IsObject() { // as Code Assist wraps it
		body = inner
	}
	count := 0
	for _, key := range historyKeys {
		count = max(count, blockedTurnsIn(wire.At(body, key)))
	}
	return count
}

// blockedTurnsIn takes a run of the model's entries for one turn. What the
// client says between two turns does not count: agents write as the user too.
func blockedTurnsIn(history wire.Value) int {
	var entries []wire.Value
	for _, entry := range history.Objects() {
		entries = append(entries, entry)
	}
	count := 0
	inTurn := false
	isBlocked := false // the present turn
	for _, entry := range slices.Backward(entries) {
		switch {
		case isFromModel(entry):
			inTurn = true
			if !isBlocked && holdsStandIn(entry, maxCallKeys) {
				isBlocked = true
				count++
			}
		case inTurn && !isBlocked:
			return count
		default:
			inTurn = false
			isBlocked = false
		}
	}
	return count
}

func isFromModel(entry wire.Value) bool {
	if role := wire.At(entry, "role").Text(); role != "" {
		return slices.Contains(modelRoles, strings.ToLower(role))
	}
	kind := wire.At(entry, "type").Text()
	return strings.HasSuffix(kind, "_call") || slices.Contains(modelTypes, kind)
}

func holdsStandIn(object wire.Value, depth int) bool {
	name := wire.At(object, "name").Text()
	if name == StandInName || (name == repairedName && isRepairedStandIn(object)) {
		return true
	}
	if depth == 0 {
		return false
	}
	for _, key := range callKeys {
		for _, inner := range wire.At(object, key).Objects() {
			if holdsStandIn(inner, depth-1) {
				return true
			}
		}
	}
	return false
}
