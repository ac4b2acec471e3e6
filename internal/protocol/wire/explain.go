package wire

import "toolgate.example/toolgate/internal/strictjson"

// Paragraph returns text as a JSON string. After earlier text it opens with a
// break, since clients join all the text of a turn with nothing in between.
func Paragraph(afterText bool, text string) string {
	if afterText {
		text = "\n\n" + text
	}
	return strictjson.Quote(text)
}

// TextBlock is a block of content that holds a JSON string.
func TextBlock(quoted string) string { return `{"type":"text","text":` + quoted + `}` }

// HasText reports whether any block in a list of content has text.
func HasText(blocks Value) bool {
	for _, block := range blocks.Objects() {
		if At(block, "text").Text() != "" {
			return true
		}
	}
	return false
}

// IsOfType returns a test for blocks that any client could take to be of a type.
func IsOfType(name string) func(Value) bool {
	return func(block Value) bool {
		kind, err := block.Get("type")
		return err != nil || kind.Text() == name
	}
}

// ReplaceCalls returns a list less its calls, and with last added.
func ReplaceCalls(list Value, isCall func(Value) bool, last string) string {
	var kept []string
	for _, block := range list.Objects() {
		if !isCall(block) {
			kept = append(kept, block.Raw)
		}
	}
	return Array(append(kept, last)...)
}

// ExplainEach rewrites every object in the list under a key, and reports false if there is none.
func ExplainEach(answer Value, key string, explain func(Value) string) (string, bool) {
	var explained []string
	for _, one := range At(answer, key).Objects() {
		explained = append(explained, explain(one))
	}
	if explained == nil {
		return "", false
	}
	return With(answer, Set(key, Array(explained...))), true
}

// ExplainMessage returns a message that has "tool_calls" without them, and with
// text added to its content. It returns "" for what is no object.
func ExplainMessage(message Value, text string) string {
	if !message.IsObject() {
		return ""
	}
	earlier := At(message, "content")
	var content string
	switch {
	case earlier.IsArray():
		content = ReplaceCalls(earlier, IsOfType("tool_use"), TextBlock(Paragraph(HasText(earlier), text)))
	case earlier.Text() != "":
		content = strictjson.Quote(earlier.Text() + "\n\n" + text)
	default:
		content = strictjson.Quote(text)
	}
	return With(message, Set("content", content), Remove("tool_calls"), Remove("function_call"))
}
