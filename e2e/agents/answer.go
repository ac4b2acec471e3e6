package agents

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
)

// An answer is a turn, ready to be written in one of the vendors' APIs.
type answer struct {
	Turn
	id string
}

// writeEvents sends server-sent events, each named by its type if it has one.
func writeEvents(w http.ResponseWriter, events ...object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, isNamed := event["type"]; isNamed {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
		_ = http.NewResponseController(w).Flush() // a client that has gone needs no more
	}
}

func (a answer) asAnthropic(w http.ResponseWriter) {
	block := object{"type": "text", "text": ""}
	delta := object{"type": "text_delta", "text": a.Text}
	stop := "end_turn"
	if a.Tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + a.id, "name": a.Tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": a.Input}
		stop = "tool_use"
	}
	usage := object{"input_tokens": 10, "output_tokens": 5}
	writeEvents(w,
		object{"type": "message_start", "message": object{
			"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": "scripted",
			"content": []object{}, "usage": usage,
		}},
		object{"type": "content_block_start", "index": 0, "content_block": block},
		object{"type": "content_block_delta", "index": 0, "delta": delta},
		object{"type": "content_block_stop", "index": 0},
		object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		object{"type": "message_stop"},
	)
}

// outputItem returns the Responses item with so much of its content, and the type of its deltas.
func (a answer) outputItem(content, status string) (item object, deltaType string) {
	item = object{"id": "item_" + a.id, "status": status}
	switch {
	case a.Tool == "":
		item["type"] = "message"
		item["role"] = "assistant"
		item["content"] = []object{{"type": "output_text", "text": content, "annotations": []object{}}}
		return item, "response.output_text.delta"
	case strings.HasPrefix(a.Input, "{"):
		item["type"] = "function_call"
		item["arguments"] = content
		deltaType = "response.function_call_arguments.delta"
	default:
		item["type"] = "custom_tool_call"
		item["input"] = content
		deltaType = "response.custom_tool_call_input.delta"
	}
	item["name"] = a.Tool
	item["call_id"] = "call_" + a.id
	return item, deltaType
}

func (a answer) asResponses(w http.ResponseWriter) {
	content := a.Text + a.Input
	begun, deltaType := a.outputItem("", "in_progress")
	done, _ := a.outputItem(content, "completed")
	response := func(status string, output ...object) object {
		return object{
			"id": "resp_" + a.id, "object": "response", "created_at": 1, "model": "scripted", "status": status,
			"output": append([]object{}, output...),
			"usage":  object{"input_tokens": 10, "output_tokens": 5, "total_tokens": 15},
		}
	}
	writeEvents(w,
		object{"type": "response.created", "response": response("in_progress")},
		object{"type": "response.output_item.added", "output_index": 0, "item": begun},
		object{"type": deltaType, "output_index": 0, "content_index": 0, "item_id": done["id"], "delta": content},
		object{"type": "response.output_item.done", "output_index": 0, "item": done},
		object{"type": "response.completed", "response": response("completed", done)},
	)
}

func (a answer) asChat(w http.ResponseWriter) {
	delta := object{"role": "assistant", "content": a.Text}
	finish := "stop"
	if a.Tool != "" {
		delta = object{"role": "assistant", "tool_calls": []object{{
			"index": 0, "id": "call_" + a.id, "type": "function",
			"function": object{"name": a.Tool, "arguments": a.Input},
		}}}
		finish = "tool_calls"
	}
	chunk := func(choice object) object {
		return object{"id": "chat_" + a.id, "object": "chat.completion.chunk", "model": "scripted", "choices": []object{choice}}
	}
	writeEvents(w,
		chunk(object{"index": 0, "delta": delta}),
		chunk(object{"index": 0, "delta": object{}, "finish_reason": finish}),
	)
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (a answer) asGemini() object {
	part := object{"text": a.Text}
	if a.Tool != "" {
		part = object{"functionCall": object{"name": a.Tool, "args": json.RawMessage(a.Input)}}
	}
	return object{
		"candidates":    []object{{"index": 0, "content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 10, "candidatesTokenCount": 5, "totalTokenCount": 15},
	}
}
