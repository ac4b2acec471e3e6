package reply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/strictjson"
)

const maxChoices = 128 // OpenAI's limit on n

// A choice is one of the answers that a stream gives side by side.
type choice struct{ hasRole, hasText, called, midCall, finished bool }

type choices []choice

// get returns nil for an index past the limit.
func (c *choices) get(index int) *choice {
	if index >= maxChoices {
		return nil
	}
	for len(*c) <= index {
		*c = append(*c, choice{})
	}
	return &(*c)[index]
}

// unfinished lists the choices to end: none, if one has half a call. If all
// are finished, the first goes on: some servers finish it after each call.
func (c *choices) unfinished() (indexes []int) {
	if slices.ContainsFunc(*c, func(one choice) bool { return one.midCall }) {
		return nil
	}
	for i, one := range *c {
		if !one.finished {
			indexes = append(indexes, i)
		}
	}
	if indexes == nil && c.get(0) != nil {
		return []int{0}
	}
	return indexes
}

// An envelope holds the members that each event of a stream repeats.
type envelope map[string]string

func (e *envelope) note(data strictjson.Value, keys ...string) {
	if *e == nil {
		*e = envelope{}
	}
	for _, key := range keys {
		// Azure opens with a chunk in which these are blank.
		if v := at(data, key); v.Present() && v.Raw != `""` && v.Raw != (*e)[key] {
			(*e)[key] = strings.Clone(v.Raw)
		}
	}
}

type chatTurn struct {
	envelope envelope
	choices  choices
}

func (t *chatTurn) sent(_ string, data strictjson.Value) bool {
	t.envelope.note(data, "id", "created", "model")
	for _, sent := range at(data, "choices").Elements() {
		c := t.choices.get(number(at(sent, "index")))
		delta := at(sent, "delta")
		if c == nil {
			return false
		}
		c.hasRole = c.hasRole || at(delta, "role").Text() != ""
		c.hasText = c.hasText || at(delta, "content").Text() != ""
		c.finished = c.finished || at(sent, "finish_reason").Text() != ""
		c.called = c.called || hasChatCall(delta)
		// Only the finish reason shows that a choice's calls are whole.
		c.midCall = !c.finished && (c.midCall || hasChatCall(delta))
	}
	return true
}

func hasChatCall(delta strictjson.Value) bool {
	for range at(delta, "tool_calls").Objects() {
		return true
	}
	return at(delta, "function_call", "name").Text() != ""
}

func (t *chatTurn) end(text string) (events []dialect.Event) {
	chunk := func(index int, delta, reason string) dialect.Event {
		return eventf("", `{"id":%s,"object":"chat.completion.chunk","created":%s,"model":%s,"choices":[{"index":%d,"delta":%s,"finish_reason":%s}]}`,
			cmp.Or(t.envelope["id"], `"chatcmpl-toolgate"`), cmp.Or(t.envelope["created"], "0"), cmp.Or(t.envelope["model"], `""`), index, delta, reason)
	}
	for _, i := range t.choices.unfinished() {
		role := `"role":"assistant",`
		if t.choices[i].hasRole {
			role = "" // OpenAI's Python SDK would join the two.
		}
		reason := `"stop"`
		if t.choices[i].called {
			reason = `"tool_calls"`
		}
		content := strictjson.Quote(paragraph(t.choices[i].hasText, text))
		events = append(events, chunk(i, `{`+role+`"content":`+content+`}`, "null"), chunk(i, "{}", reason))
	}
	if events == nil {
		return nil
	}
	return append(events, dialect.Event{Data: dialect.DoneMarker})
}

type geminiTurn struct {
	envelope   envelope
	candidates choices
}

func (t *geminiTurn) sent(_ string, data strictjson.Value) bool {
	t.envelope.note(data, "responseId", "modelVersion", "usageMetadata")
	for _, sent := range at(data, "candidates").Elements() {
		c := t.candidates.get(number(at(sent, "index")))
		if c == nil {
			return false
		}
		for _, part := range at(sent, "content", "parts").Elements() {
			c.hasText = c.hasText || (at(part, "text").Text() != "" && at(part, "thought").Raw != "true")
			if call := at(part, "functionCall"); call.Present() {
				c.midCall = at(call, "willContinue").Raw == "true"
			}
		}
		c.finished = c.finished || at(sent, "finishReason").Present()
	}
	return true
}

func (t *geminiTurn) end(text string) []dialect.Event {
	var candidates []string
	for _, i := range t.candidates.unfinished() {
		candidates = append(candidates, fmt.Sprintf(`{"index":%d,"content":{"role":"model","parts":[{"text":%s}]},"finishReason":"STOP"}`,
			i, strictjson.Quote(paragraph(t.candidates[i].hasText, text))))
	}
	if candidates == nil {
		return nil
	}
	return []dialect.Event{{Data: with(strictjson.Value{}, member{"candidates", array(candidates...)},
		member{"usageMetadata", t.envelope["usageMetadata"]}, member{"modelVersion", t.envelope["modelVersion"]},
		member{"responseId", t.envelope["responseId"]})}}
}

type ollamaTurn struct {
	envelope envelope
	hasText  bool
}

func (t *ollamaTurn) sent(_ string, data strictjson.Value) bool {
	t.envelope.note(data, "model", "created_at")
	t.hasText = t.hasText || at(data, "message", "content").Text() != ""
	return at(data, "done").Raw != "true"
}

func (t *ollamaTurn) end(text string) []dialect.Event {
	return []dialect.Event{eventf("", `{"model":%s,"created_at":%s,"message":{"role":"assistant","content":%s},"done":true,"done_reason":"stop"}`,
		cmp.Or(t.envelope["model"], `""`), cmp.Or(t.envelope["created_at"], `"1970-01-01T00:00:00Z"`), strictjson.Quote(paragraph(t.hasText, text)))}
}
