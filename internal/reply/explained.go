package reply

import (
	"slices"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/strictjson"
)

// inertItems are the items of a Responses output that a client does not act
// on. New kinds of call keep coming, so any other item is removed.
var inertItems = []string{
	"message", "reasoning", "compaction", "mcp_list_tools", "mcp_call",
	"web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call",
}

// Explained returns an unstreamed answer without any of the calls that the
// client would run, with text as the assistant's last words, and with a normal
// stop reason. It reports false if the body is not in the format.
func Explained(format dialect.Format, body strictjson.Value, text string) (string, bool) {
	var changes []member
	quoted := strictjson.Quote(text)
	typedText := `{"type":"text","text":` + quoted + `}`
	switch format {
	case dialect.FormatChat:
		changes = []member{{"choices", each(at(body, "choices"), text, explainedChoice)}}
	case dialect.FormatGemini:
		changes = []member{{"candidates", each(at(body, "candidates"), text, explainedCandidate)}}
	case dialect.FormatResponses:
		message := `{"id":` + messageID() + `,"type":"message","role":"assistant","status":"completed","content":[` + outputText(text) + `]}`
		isCall := func(item strictjson.Value) bool { return !slices.Contains(inertItems, at(item, "type").Text()) }
		changes = []member{{"output", replaced(at(body, "output"), isCall, message)}, {"status", `"completed"`}, {"incomplete_details", "null"}}
	case dialect.FormatAnthropic:
		changes = []member{{"content", replaced(at(body, "content"), ofType("tool_use"), typedText)}, {"stop_reason", `"end_turn"`}}
	case dialect.FormatInteractions:
		step := `{"type":"model_output","content":[` + typedText + `]}`
		changes = []member{{"steps", replaced(at(body, "steps"), ofType("function_call"), step)}, {"outputs", ""}, {"status", `"completed"`}}
	case dialect.FormatConverse:
		content := replaced(at(body, "output", "message", "content"), isConverseCall, `{"text":`+quoted+`}`)
		changes = []member{{"output", around(`{"message":{"role":"assistant","content":`, content, `}}`)}, {"stopReason", `"end_turn"`}}
	case dialect.FormatCohere:
		changes = []member{{"message", explainedCohereMessage(at(body, "message"), typedText)}, {"finish_reason", `"COMPLETE"`}}
	case dialect.FormatOllama:
		changes = []member{{"message", explainedMessage(at(body, "message"), text)}, {"done", "true"}, {"done_reason", `"stop"`}}
	default:
	}
	// The first change is to the answer itself, and is empty if there is none.
	if changes == nil || changes[0].value == "" {
		return "", false
	}
	return with(body, changes...), true
}

func explainedChoice(choice strictjson.Value, text string) string {
	// Log probabilities spell out what the model wrote, and a delta may mirror it.
	return with(choice, member{"message", explainedMessage(at(choice, "message"), text)},
		member{"finish_reason", `"stop"`}, member{"logprobs", "null"}, member{"delta", ""})
}

func explainedMessage(message strictjson.Value, text string) string {
	if !message.IsObject() {
		return ""
	}
	earlier := at(message, "content")
	content := strictjson.Quote(earlier.Text() + paragraph(earlier.Text() != "", text))
	if earlier.IsArray() {
		content = replaced(earlier, ofType("tool_use"), `{"type":"text","text":`+strictjson.Quote(text)+`}`)
	}
	return with(message, member{"content", content}, member{"tool_calls", ""}, member{"function_call", ""})
}

func explainedCohereMessage(message strictjson.Value, block string) string {
	if !message.IsObject() {
		return ""
	}
	var content []string
	for _, earlier := range at(message, "content").Elements() {
		content = append(content, earlier.Raw)
	}
	return with(message, member{"content", array(append(content, block)...)}, member{"tool_calls", ""})
}

func explainedCandidate(candidate strictjson.Value, text string) string {
	isCall := func(part strictjson.Value) bool {
		for key, value := range part.Members() {
			if value.Present() && (strictjson.SameKey(key, "functionCall") || strictjson.SameKey(key, "function_call")) {
				return true
			}
		}
		return false
	}
	earlier := at(candidate, "content", "parts")
	hasText := false
	for _, part := range earlier.Elements() {
		hasText = hasText || (at(part, "text").Text() != "" && at(part, "thought").Raw != "true")
	}
	parts := replaced(earlier, isCall, `{"text":`+strictjson.Quote(paragraph(hasText, text))+`}`)
	return with(candidate, member{"content", around(`{"role":"model","parts":`, parts, `}`)},
		member{"finishReason", `"STOP"`}, member{"finishMessage", ""}, member{"logprobsResult", ""})
}

func ofType(name string) func(strictjson.Value) bool {
	return func(block strictjson.Value) bool {
		kind, err := block.Get("type")
		return err != nil || kind.Text() == name
	}
}

// replaced returns the list less its calls and with last added, or "" if it is no list.
func replaced(list strictjson.Value, isCall func(strictjson.Value) bool, last string) string {
	if !list.IsArray() {
		return ""
	}
	var kept []string
	for _, block := range list.Objects() {
		if !isCall(block) {
			kept = append(kept, block.Raw)
		}
	}
	return array(append(kept, last)...)
}

// each explains every answer in a list, and returns "" if there is none.
func each(list strictjson.Value, text string, explain func(strictjson.Value, string) string) string {
	var answers []string
	for _, answer := range list.Objects() {
		answers = append(answers, explain(answer, text))
	}
	if answers == nil {
		return ""
	}
	return array(answers...)
}

// around wraps a value, unless it is left out.
func around(before, value, after string) string {
	if value == "" {
		return ""
	}
	return before + value + after
}
