package history

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// maxAnswerDepth is the longest way from an event to a step, with room for wrappers.
const maxAnswerDepth = 12

var (
	// stepKeys lead from an event to the steps of a turn, and never into a call's arguments.
	stepKeys = setOf(
		"response", "body", "result", "interaction", "chatResponse", "message", "delta", "choices", "candidates", "content", "parts",
		"output", "outputs", "steps", "step", "item", "content_block", "contentBlockStart", "start", "toolUse",
	)
	// traceKeys hold what a vendor's tool has found.
	traceKeys = setOf(
		"groundingMetadata", "urlContextMetadata", "executableCode", "codeExecutionResult", "toolCall", "toolResponse",
		"toolResult", "annotations", "executed_tools", "search_results",
	)
	clientsCalls = setOf("function_call", "custom_tool_call", "computer_call", "local_shell_call", "shell_call", "apply_patch_call")
)

// A VendorWatch follows a response, and notes when the vendor has run a tool
// for it. The model has then read more than the request showed.
type VendorWatch struct{ Ran bool }

// Read implements [wire.CallReader].
func (w *VendorWatch) Read(answer *wire.Answer) {
	if !w.Ran && !answer.IsNested() {
		w.Ran = showsVendorsTool(answer.Object, 0)
	}
}

// End implements [wire.CallReader].
func (*VendorWatch) End() {}

func showsVendorsTool(object wire.Value, depth int) bool {
	if depth > maxAnswerDepth {
		return true
	}
	for key, member := range object.Members() {
		if key == "type" && isVendorsStep(member.Text(), object) {
			return true
		}
		if !member.IsObject() && !member.IsArray() {
			continue
		}
		if traceKeys[key] && hasContent(member) {
			return true
		}
		if !stepKeys[key] {
			continue
		}
		for _, inner := range member.Objects() {
			if showsVendorsTool(inner, depth+1) {
				return true
			}
		}
	}
	return false
}

func isVendorsStep(kind string, step wire.Value) bool {
	isVendors := isVendorsType(kind) || strings.HasSuffix(kind, "_call_output")
	return isVendors && !clientsCalls[kind] && wire.At(step, "execution").Text() != "client"
}
