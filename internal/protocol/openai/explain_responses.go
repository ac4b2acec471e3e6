package openai

import (
	"crypto/rand"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// Responses is the [wire.Format] of the Responses API.
type Responses struct{}

// StreamsIn implements wire.Format.
func (Responses) StreamsIn(framing stream.Framing) bool { return framing.IsEvents() }

// KeepAlive implements wire.Format.
func (Responses) KeepAlive() string { return wire.KeepAliveComment }

// NewTurn implements wire.Format.
func (Responses) NewTurn() wire.Turn { return &responsesTurn{} }

// ErrorEvents implements wire.Format. The API documents the flat members, but
// OpenAI's SDKs raise only on "error". With both, a Chat client raises too.
func (Responses) ErrorEvents(denial *wire.Denial) []stream.Event {
	const members = `"code":%q,"message":%s,"param":null,"sequence_number":0,"error":%s`
	reason := strictjson.Quote(denial.Reason())
	events := []stream.Event{wire.TypedEvent("error", members, denial.Code, reason, errorObject(denial))}
	if denial.Policy == "" {
		return events
	}
	// Codex skips that event, and asks again. It takes only a few codes of a failed response for final.
	const failed = `"sequence_number":1,"response":{"object":"response","status":"failed","output":[],` +
		`"error":{"code":"invalid_prompt","message":%s}}`
	return append(events, wire.TypedEvent("response.failed", failed, reason))
}

// inertItems are the items of an output that a client does not act on. New
// kinds of call keep coming, so any other item is removed.
var inertItems = []string{
	"message", "reasoning", "compaction", "mcp_list_tools", "mcp_call",
	"web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call",
}

// Explain implements wire.Format.
func (Responses) Explain(answer wire.Value, text string) (string, bool) {
	output := wire.At(answer, "output")
	if !output.IsArray() {
		return "", false
	}
	hasText := false
	for _, item := range output.Objects() {
		hasText = hasText || isMessageWithText(item)
	}
	message := assistantMessage(newMessageID(), "completed", outputText(wire.Paragraph(hasText, text)))
	isCall := func(item wire.Value) bool { return !slices.Contains(inertItems, wire.At(item, "type").Text()) }
	return wire.With(answer,
		wire.Set("output", wire.ReplaceCalls(output, isCall, message)),
		wire.Set("status", `"completed"`),
		wire.Set("incomplete_details", "null"),
	), true
}

func isMessageWithText(item wire.Value) bool {
	return wire.At(item, "type").Text() == "message" && wire.HasText(wire.At(item, "content"))
}

// newMessageID returns JSON. It differs from turn to turn, because OpenAI
// refuses a history in which two items share an id.
func newMessageID() string { return `"msg_` + strings.ToLower(rand.Text()) + `"` }

func assistantMessage(id, status string, parts ...string) string {
	return `{"id":` + id + `,"type":"message","role":"assistant","status":"` + status + `","content":` + wire.Array(parts...) + `}`
}

func outputText(quoted string) string {
	return `{"type":"output_text","text":` + quoted + `,"annotations":[]}`
}
