package protocol_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/internal/protocol/anthropic"
	"toolgate.example/toolgate/internal/protocol/bedrock"
	"toolgate.example/toolgate/internal/protocol/cohere"
	"toolgate.example/toolgate/internal/protocol/gemini"
	"toolgate.example/toolgate/internal/protocol/ollama"
	"toolgate.example/toolgate/internal/protocol/openai"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// ended ends a turn with "No." after these events, each "data" or "name data".
func ended(format wire.Format, sent ...string) []stream.Event {
	var turn wire.Follower
	for _, line := range sent {
		start := strings.IndexAny(line, "{[")
		turn.Follow(format, stream.Event{Name: strings.TrimSpace(line[:start]), Data: line[start:]})
	}
	return turn.End(format, "No.")
}

// outline gives each event's name and what it has at the paths.
func outline(t *testing.T, events []stream.Event, paths string) string {
	t.Helper()
	var lines []string
	for _, event := range events {
		if event.Data != "[DONE]" && !json.Valid([]byte(event.Data)) {
			t.Errorf("not JSON: %s", event.Data)
		}
		found := strings.Trim(gjson.Get(event.Data, "["+paths+"]").Raw, "[]")
		lines = append(lines, cmp.Or(strings.TrimSpace(event.Name+" "+found), event.Data))
	}
	return strings.Join(lines, " | ")
}

const (
	chatPaths      = "id,choices.0.index,choices.0.delta.role,choices.0.delta.content,choices.0.finish_reason"
	geminiPaths    = "responseId,candidates.0.index,candidates.0.content.parts.0.text,candidates.0.finishReason,candidates.1.index"
	anthropicPaths = "index,delta.text,delta.stop_reason"
	conversePaths  = "contentBlockIndex,delta.text,stopReason"
	coherePaths    = "index,delta.message.content.text,delta.finish_reason"
	stepPaths      = "index,delta.text,interaction.id,interaction.status"

	anthropicStart = `{"type":"message_start","message":{"content":[]}}`
	anthropicCall  = `{"type":"content_block_start","index":0,"content_block":{"type":"tool_use"}}`
	converseCall   = `contentBlockStart {"contentBlockIndex":0,"start":{"toolUse":{"name":"f"}}}`
	responseStart  = `{"type":"response.created","sequence_number":0,"response":{"id":"r","status":"in_progress","output":[]}}`
	responseCall   = `{"type":"response.output_item.added","output_index":0,"item":{"type":"function_call"}}`
)

func TestATurnEndsAsTheModelWould(t *testing.T) {
	for _, c := range []struct {
		format wire.Format
		sent   []string
		paths  string
		want   string
	}{
		{openai.Chat{}, nil, chatPaths, `"chatcmpl-toolgate",0,"assistant","No.",null | "chatcmpl-toolgate",0,"stop" | [DONE]`},
		{openai.Chat{}, []string{
			`{"id":"c","choices":[{"index":0,"delta":{"role":"assistant","content":"Hi","tool_calls":[]},"finish_reason":""}]}`,
			`{"id":"c","choices":[{"index":2,"delta":{"tool_calls":[{}]},"finish_reason":"tool_calls"}]}`, `{"id":"","choices":[]}`,
		}, chatPaths, `"c",0,"\n\nNo.",null | "c",0,"stop" | "c",1,"assistant","No.",null | "c",1,"stop" | [DONE]`},
		{openai.Chat{}, []string{`{"id":"c","choices":[{"finish_reason":"stop"}]}`}, chatPaths, `"c",0,"assistant","No.",null | "c",0,"stop" | [DONE]`},
		{openai.Chat{}, []string{`{"id":"c","choices":[{"delta":{"role":"assistant","tool_calls":[{}]},"finish_reason":"tool_calls"}]}`}, chatPaths,
			`"c",0,"No.",null | "c",0,"tool_calls" | [DONE]`},
		{gemini.GenerateContent{}, nil, geminiPaths, `0,"No.","STOP"`},
		{gemini.GenerateContent{}, []string{`{"responseId":"r","candidates":[{"content":{"parts":[{"text":"Hi"}]}},{"index":1}]}`}, geminiPaths, `"r",0,"\n\nNo.","STOP",1`},
		{ollama.Chat{}, []string{`{"model":"m","message":{"content":"Hi"},"done":false}`}, "model,message.content,done", `"m","\n\nNo.",true`},
		{anthropic.Messages{}, nil, anthropicPaths,
			`message_start | content_block_start 0 | content_block_delta 0,"No." | content_block_stop 0 | message_delta "end_turn" | message_stop`},
		{anthropic.Messages{}, []string{anthropicStart, anthropicCall, `{"type":"content_block_stop","index":0}`, `{"type":"content_block_start","index":1}`}, anthropicPaths,
			`content_block_stop 1 | content_block_start 2 | content_block_delta 2,"No." | content_block_stop 2 | message_delta "tool_use" | message_stop`},
		{bedrock.Converse{}, []string{`contentBlockDelta {"contentBlockIndex":0}`}, conversePaths,
			`messageStart | contentBlockStop 0 | contentBlockDelta 1,"No." | contentBlockStop 1 | messageStop "end_turn" | metadata`},
		{bedrock.Converse{}, []string{`messageStart {}`, converseCall, `contentBlockStop {"contentBlockIndex":0}`}, conversePaths,
			`contentBlockDelta 1,"No." | contentBlockStop 1 | messageStop "tool_use" | metadata`},
		{cohere.Chat{}, []string{`{"type":"message-start"}`, `{"type":"tool-call-start","index":0}`, `{"type":"tool-call-end","index":0}`}, coherePaths,
			`content-start 0,"" | content-delta 0,"No." | content-end 0 | message-end "TOOL_CALL" | [DONE]`},
		{gemini.Interactions{}, []string{`{"event_type":"interaction.created","interaction":{"id":"i"}}`, `{"event_type":"step.start","index":0}`}, stepPaths,
			`step.stop 0 | step.start 1 | step.delta 1,"No." | step.stop 1 | interaction.completed "i","completed" | done`},
		{openai.Responses{}, nil, "sequence_number", `response.created 0 | response.output_item.added 1 | response.content_part.added 2 | ` +
			`response.output_text.delta 3 | response.output_text.done 4 | response.content_part.done 5 | response.output_item.done 6 | response.completed 7`},
	} {
		if got := outline(t, ended(c.format, c.sent...), c.paths); got != c.want {
			t.Errorf("%T after %s:\ngot  %s\nwant %s", c.format, c.sent, got, c.want)
		}
	}
}

func TestResponsesEndsWithWhatWasSent(t *testing.T) {
	events := ended(openai.Responses{}, responseStart,
		`{"type":"response.output_item.added","output_index":0,"item":{"id":"rs","type":"reasoning","summary":[]}}`,
		`{"type":"response.reasoning_summary_part.added","output_index":0,"part":{"type":"summary_text","text":""}}`,
		`{"type":"response.reasoning_summary_text.delta","output_index":0,"delta":"Hm"}`,
		`{"type":"response.output_item.added","output_index":1,"item":{"id":"m","type":"message","content":[]}}`,
		`{"type":"response.content_part.added","output_index":1,"part":{"type":"output_text","text":""}}`,
		`{"type":"response.output_text.delta","output_index":1,"delta":"H"}`,
		`{"type":"response.output_text.delta","output_index":1,"delta":"i"}`,
		`{"type":"response.output_item.done","output_index":2,"sequence_number":8,"item":{"type":"function_call","arguments":"{}"}}`)
	const closing = `response.reasoning_summary_text.done 9,0,"Hm" | response.reasoning_summary_part.done 10,0 | response.output_item.done 11,0 | ` +
		`response.output_text.done 12,1,"Hi" | response.content_part.done 13,1 | response.output_item.done 14,1 | response.output_item.added 15,3 |`
	if got := outline(t, events, "sequence_number,output_index,text"); !strings.HasPrefix(got, closing) {
		t.Fatalf("got %s", got)
	}
	got := gjson.Get(events[len(events)-1].Data, "response.[id,status,output.0.summary.0.text,output.1.content.0.text,output.2.arguments,output.3.content.0.text]").Raw
	if got != `["r","completed","Hm","Hi","{}","\n\nNo."]` {
		t.Errorf("the response has %s", got)
	}
}

func TestSomeTurnsCannotEndNormally(t *testing.T) {
	numbered := func(format string, n int) (events []string) {
		for i := range n {
			events = append(events, fmt.Sprintf(format, i))
		}
		return events
	}
	longText := append([]string{
		`{"type":"response.output_item.added","item":{"type":"message"}}`, `{"type":"response.content_part.added","part":{"type":"output_text"}}`,
	}, slices.Repeat([]string{`{"type":"response.output_text.delta","delta":"` + strings.Repeat("a", 1<<20) + `"}`}, 5)...)
	for name, c := range map[string]struct {
		format wire.Format
		sent   []string
	}{
		"no format":               {nil, nil},
		"half a Chat call":        {openai.Chat{}, []string{`{"choices":[{"delta":{"tool_calls":[{"index":0}]}}]}`}},
		"half a Gemini call":      {gemini.GenerateContent{}, []string{`{"candidates":[{"content":{"parts":[{"functionCall":{"willContinue":true}}]}}]}`}},
		"half an Anthropic call":  {anthropic.Messages{}, []string{anthropicStart, anthropicCall}},
		"half a Converse call":    {bedrock.Converse{}, []string{converseCall, `contentBlockDelta {"contentBlockIndex":0}`}},
		"half a Cohere call":      {cohere.Chat{}, []string{`{"type":"tool-call-start"}`}},
		"half a Responses call":   {openai.Responses{}, []string{responseStart, responseCall}},
		"Chat is over":            {openai.Chat{}, []string{"[DONE]"}},
		"Anthropic is over":       {anthropic.Messages{}, []string{`{"type":"message_stop"}`}},
		"Responses is over":       {openai.Responses{}, []string{`{"type":"response.completed"}`}},
		"Responses was resumed":   {openai.Responses{}, []string{`{"type":"response.output_item.done","output_index":3,"item":{}}`}},
		"too many choices":        {openai.Chat{}, []string{`{"choices":[{"index":1000}]}`}},
		"too many open blocks":    {anthropic.Messages{}, numbered(`{"type":"content_block_start","index":%d}`, 200)},
		"too many items":          {openai.Responses{}, numbered(`{"type":"response.output_item.done","output_index":%d,"item":{}}`, 5000)},
		"too much text to repeat": {openai.Responses{}, longText},
	} {
		if events := ended(c.format, c.sent...); events != nil {
			t.Errorf("%s: got %d events", name, len(events))
		}
	}
}
