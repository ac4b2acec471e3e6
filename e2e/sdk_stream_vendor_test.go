package e2e_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream"
)

// A modelAnswer is some text, if any, and then calls of the declared tool.
type modelAnswer struct {
	text  string
	calls []string // their arguments
}

// A vendorAnswer is a modelAnswer in one API's shape, streamed and not.
type vendorAnswer struct {
	events []vendorEvent
	whole  string
}

type vendorEvent struct{ name, data string }

func (v *vendorAnswer) add(name, format string, args ...any) {
	v.events = append(v.events, vendorEvent{name, fmt.Sprintf(format, args...)})
}

func (v *vendorAnswer) addTyped(name, members string, args ...any) {
	v.add(name, `{"type":%q,%s}`, name, fmt.Sprintf(members, args...))
}

func halves(text string) []string { return []string{text[:len(text)/2], text[len(text)/2:]} }

func (a modelAnswer) chat() (v vendorAnswer) {
	const head = `"id":"chatcmpl-1","created":1,"model":"m"`
	role := `"role":"assistant",`
	chunk := func(delta, reason string) {
		v.add("", `{%s,"object":"chat.completion.chunk","choices":[{"index":0,"delta":{%s},"finish_reason":%s}]}`, head, role+delta, reason)
		role = ""
	}
	if a.text != "" {
		chunk(fmt.Sprintf(`"content":%q`, a.text), "null")
	}
	var calls []string
	for i, arguments := range a.calls {
		call := fmt.Sprintf(`{"index":%d,"id":"call_%[1]d","type":"function","function":{"name":%q,"arguments":`, i, declared)
		calls = append(calls, fmt.Sprintf(`%s%q}}`, call, arguments))
		chunk(`"tool_calls":[`+call+`""}}]`, "null")
		for _, half := range halves(arguments) {
			chunk(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%q}}]`, i, half), "null")
		}
	}
	chunk("", `"tool_calls"`)
	v.add("", "[DONE]")
	v.whole = fmt.Sprintf(`{%s,"object":"chat.completion","choices":[{"index":0,"finish_reason":"tool_calls",`+
		`"message":{"role":"assistant","content":%q,"tool_calls":[%s]}}]}`, head, a.text, strings.Join(calls, ","))
	return v
}

func (a modelAnswer) responses() (v vendorAnswer) {
	const response = `{"id":"resp_1","object":"response","created_at":1,"model":"m","status":%q,"output":[%s]}`
	var output []string
	add := func(name, members string, args ...any) {
		v.addTyped("response."+name, `"sequence_number":%d,%s`, len(v.events), fmt.Sprintf(members, args...))
	}
	add("created", `"response":`+response, "in_progress", "")
	if a.text != "" {
		const (
			message = `{"id":"msg_1","type":"message","role":"assistant","status":%q,"content":[%s]}`
			part    = `{"type":"output_text","text":%q,"annotations":[]}`
			place   = `"item_id":"msg_1","output_index":0,"content_index":0,`
		)
		output = append(output, fmt.Sprintf(message, "completed", fmt.Sprintf(part, a.text)))
		add("output_item.added", `"output_index":0,"item":`+message, "in_progress", "")
		add("content_part.added", place+`"part":`+part, "")
		add("output_text.delta", place+`"delta":%q,"logprobs":[]`, a.text)
		add("output_text.done", place+`"text":%q,"logprobs":[]`, a.text)
		add("content_part.done", place+`"part":`+part, a.text)
		add("output_item.done", `"output_index":0,"item":%s`, output[0])
	}
	for _, arguments := range a.calls {
		const call = `{"id":"fc_%d","call_id":"call_%[1]d","type":"function_call","name":%q,"arguments":%q}`
		i := len(output)
		output = append(output, fmt.Sprintf(call, i, declared, arguments))
		add("output_item.added", `"output_index":%d,"item":%s`, i, fmt.Sprintf(call, i, declared, ""))
		for _, half := range halves(arguments) {
			add("function_call_arguments.delta", `"item_id":"fc_%d","output_index":%[1]d,"delta":%q`, i, half)
		}
		add("function_call_arguments.done", `"item_id":"fc_%d","output_index":%[1]d,"arguments":%q`, i, arguments)
		add("output_item.done", `"output_index":%d,"item":%s`, i, output[i])
	}
	v.whole = fmt.Sprintf(response, "completed", strings.Join(output, ","))
	add("completed", `"response":%s`, v.whole)
	return v
}

func (a modelAnswer) anthropic() (v vendorAnswer) {
	const message = `{"id":"msg_1","type":"message","role":"assistant","model":"m","content":[%s],"stop_reason":%s,` +
		`"usage":{"input_tokens":9,"output_tokens":1}}`
	var content []string
	block := func(whole, opening, delta, pieces string) {
		v.addTyped("content_block_start", `"index":%d,"content_block":%s`, len(content), opening)
		for _, half := range halves(pieces) {
			v.addTyped("content_block_delta", `"index":%d,"delta":{%s:%q}`, len(content), delta, half)
		}
		v.addTyped("content_block_stop", `"index":%d`, len(content))
		content = append(content, whole)
	}
	v.addTyped("message_start", `"message":`+message, "", "null")
	if a.text != "" {
		block(fmt.Sprintf(`{"type":"text","text":%q}`, a.text), `{"type":"text","text":""}`, `"type":"text_delta","text"`, a.text)
	}
	for i, arguments := range a.calls {
		use := fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d","name":%q,"input":`, i, declared)
		block(use+arguments+"}", use+"{}}", `"type":"input_json_delta","partial_json"`, arguments)
	}
	v.addTyped("message_delta", `"delta":{"stop_reason":"tool_use"},"usage":{"output_tokens":20}`)
	v.add("message_stop", `{"type":"message_stop"}`)
	v.whole = fmt.Sprintf(message, strings.Join(content, ","), `"tool_use"`)
	return v
}

func (a modelAnswer) gemini() (v vendorAnswer) {
	const response = `{"candidates":[{"index":0,"content":{"role":"model","parts":[%s]}%s}],"responseId":"r1"}`
	var parts []string
	if a.text != "" {
		parts = append(parts, fmt.Sprintf(`{"text":%q}`, a.text))
	}
	for _, arguments := range a.calls {
		parts = append(parts, fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, declared, arguments))
	}
	for _, part := range parts[:len(parts)-1] {
		v.add("", response, part, "")
	}
	v.add("", response, parts[len(parts)-1], `,"finishReason":"STOP"`)
	v.whole = fmt.Sprintf(response, strings.Join(parts, ","), `,"finishReason":"STOP"`)
	return v
}

func (a modelAnswer) converse() (v vendorAnswer) {
	const usage = `"usage":{"inputTokens":9,"outputTokens":20,"totalTokens":29},"metrics":{"latencyMs":1}`
	var content []string
	v.add("messageStart", `{"role":"assistant"}`)
	if a.text != "" {
		content = append(content, fmt.Sprintf(`{"text":%q}`, a.text))
		v.add("contentBlockDelta", `{"contentBlockIndex":0,"delta":%s}`, content[0])
		v.add("contentBlockStop", `{"contentBlockIndex":0}`)
	}
	for _, arguments := range a.calls {
		i := len(content)
		use := fmt.Sprintf(`{"toolUse":{"toolUseId":"use_%d","name":%q`, i, declared)
		content = append(content, use+`,"input":`+arguments+"}}")
		v.add("contentBlockStart", `{"contentBlockIndex":%d,"start":%s}}}`, i, use)
		for _, half := range halves(arguments) {
			v.add("contentBlockDelta", `{"contentBlockIndex":%d,"delta":{"toolUse":{"input":%q}}}`, i, half)
		}
		v.add("contentBlockStop", `{"contentBlockIndex":%d}`, i)
	}
	v.add("messageStop", `{"stopReason":"tool_use"}`)
	v.add("metadata", `{%s}`, usage)
	v.whole = fmt.Sprintf(`{"output":{"message":{"role":"assistant","content":[%s]}},"stopReason":"tool_use",%s}`, strings.Join(content, ","), usage)
	return v
}

// everyVendor answers by the request's path, with the answer that its prompt names.
func everyVendor(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var answer modelAnswer
	for prompt, candidate := range modelAnswers {
		if strings.Contains(string(body), `"`+prompt+`"`) {
			answer = candidate
		}
	}
	path := r.URL.Path
	var v vendorAnswer
	switch {
	case path == "/v1/chat/completions":
		v = answer.chat()
	case path == "/v1/responses":
		v = answer.responses()
	case strings.Contains(path, "/models/m:"):
		v = answer.gemini()
	case strings.HasPrefix(path, "/model/m/converse"):
		v = answer.converse()
	case path == "/v2/chat":
		v = answer.cohere()
	case path == "/api/chat":
		v = answer.ollama()
	default:
		v = answer.anthropic()
	}
	switch {
	case strings.HasSuffix(path, "-stream"):
		sendAWSFrames(w, v.events, strings.Contains(path, "/invoke"))
	case path == "/api/chat" && !strings.Contains(string(body), `"stream":false`):
		sendLines(w, v.events)
	case strings.Contains(path, ":stream") || strings.Contains(string(body), `"stream":true`):
		sendServerEvents(w, v.events)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, v.whole)
	}
}

func sendServerEvents(w http.ResponseWriter, events []vendorEvent) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if event.name != "" {
			_, _ = fmt.Fprintf(w, "event: %s\n", event.name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", event.data)
		_ = http.NewResponseController(w).Flush()
	}
}

func sendAWSFrames(w http.ResponseWriter, events []vendorEvent, inChunks bool) {
	w.Header().Set("Content-Type", "application/vnd.amazon.eventstream")
	for _, event := range events {
		if inChunks {
			event = vendorEvent{"chunk", `{"bytes":"` + base64.StdEncoding.EncodeToString([]byte(event.data)) + `"}`}
		}
		_ = eventstream.NewEncoder().Encode(w, eventstream.Message{Payload: []byte(event.data), Headers: eventstream.Headers{
			{Name: ":message-type", Value: eventstream.StringValue("event")},
			{Name: ":event-type", Value: eventstream.StringValue(event.name)},
			{Name: ":content-type", Value: eventstream.StringValue("application/json")},
		}})
		_ = http.NewResponseController(w).Flush()
	}
}
