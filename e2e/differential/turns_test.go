package differential_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Each turn here is well-formed, and makes these calls.
var ownCalls = []call{{"sql", `{"query":"one"}`}, {"docs", `{"query":"two"}`}}

// split cuts arguments so that pieces which go astray can still make JSON.
func split(r *rand.Rand, arguments string) []string {
	return pick(r, []string{arguments}, []string{arguments[:10], arguments[10:12], arguments[12:13], arguments[13:]})
}

// mixed puts the calls' events one call after the other, or in turns.
func mixed(r *rand.Rand, each func(index int, id string, c call) []string) (all []string) {
	first := each(0, "a", ownCalls[0])
	second := each(1, "b", ownCalls[1])
	if r.IntN(2) == 0 {
		return slices.Concat(first, second)
	}
	for i := range max(len(first), len(second)) {
		all = slices.Concat(all, first[min(i, len(first)):min(i+1, len(first))], second[min(i, len(second)):min(i+1, len(second))])
	}
	return all
}

// typed names each event after its type.
func typed(data ...[]string) (all []event) {
	for _, text := range slices.Concat(data...) {
		all = append(all, event{name: gjson.Get(text, "type").Str, data: parse(text)})
	}
	return all
}

func chatTurn(r *rand.Rand) []event { return chatTurnWith(r, false, "null") }

// looseChatTurn is from a server that repeats a call's name in every chunk, or a finish reason, or both.
func looseChatTurn(r *rand.Rand) []event {
	repeatsName := r.IntN(3) > 0
	if repeatsName && r.IntN(2) == 0 {
		return chatTurnWith(r, true, "null")
	}
	return chatTurnWith(r, repeatsName, pick(r, `"stop"`, `"tool_calls"`))
}

func chatTurnWith(r *rand.Rand, repeatsName bool, earlyReason string) []event {
	chunk := func(delta, reason string) string {
		return `{"id":"c","object":"chat.completion.chunk","choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + reason + `}]}`
	}
	calls := mixed(r, func(index int, id string, c call) []string {
		const opening = `{"tool_calls":[{"index":%d,"id":%q,"type":"function","function":{"name":%q,"arguments":""}}]}`
		all := []string{chunk(fmt.Sprintf(opening, index, id, c.Name), earlyReason)}
		name := ""
		if repeatsName {
			name = fmt.Sprintf(`"name":%q,`, c.Name)
		}
		for _, piece := range split(r, c.Arguments) {
			delta := fmt.Sprintf(`{"tool_calls":[{"index":%d,"function":{%s"arguments":%q}}]}`, index, name, piece)
			all = append(all, chunk(delta, earlyReason))
		}
		return all
	})
	return typed(pick(r, nil, []string{chunk(`{"role":"assistant"}`, "null")}), calls, []string{chunk("{}", `"tool_calls"`), "[DONE]"})
}

func responsesTurn(r *rand.Rand) []event {
	var items []string
	calls := mixed(r, func(index int, id string, c call) []string {
		step := func(kind, rest string) string {
			return fmt.Sprintf(`{"type":"response.%s","output_index":%d,%s}`, kind, index, rest)
		}
		item := func(arguments string) string {
			return fmt.Sprintf(`{"type":"function_call","id":%q,"call_id":%[1]q,"name":%q,"arguments":%q}`, id, c.Name, arguments)
		}
		all := []string{step("output_item.added", `"item":`+item(""))}
		for _, piece := range split(r, c.Arguments) {
			all = append(all, step("function_call_arguments.delta", fmt.Sprintf(`"item_id":%q,"delta":%q`, id, piece)))
		}
		items = append(items, item(c.Arguments))
		return append(all, step("function_call_arguments.done", fmt.Sprintf(`"item_id":%q,"arguments":%q`, id, c.Arguments)),
			step("output_item.done", `"item":`+item(c.Arguments)))
	})
	// Without an output at the end, clients keep what they assembled.
	output := pick(r, "null", "["+strings.Join(items, ",")+"]")
	return typed([]string{`{"type":"response.created","response":{"id":"r","output":[]}}`}, calls,
		[]string{`{"type":"response.completed","response":{"id":"r","output":` + output + `}}`})
}

const messageStart = `{"type":"message_start","message":{"id":"m","role":"assistant","content":[],"usage":{}}}`

var messageEnd = []string{`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{}}`, `{"type":"message_stop"}`}

// toolUse is a block's events but for its stop.
func toolUse(r *rand.Rand, index int, id string, c call) []string {
	const opening = `{"type":"content_block_start","index":%d,"content_block":{"type":"tool_use","id":%q,"name":%q,"input":{}}}`
	all := []string{fmt.Sprintf(opening, index, id, c.Name)}
	for _, piece := range split(r, c.Arguments) {
		all = append(all, fmt.Sprintf(`{"type":"content_block_delta","index":%d,"delta":{"type":"input_json_delta","partial_json":%q}}`, index, piece))
	}
	return all
}

func toolUses(r *rand.Rand, firstIndex int) []string {
	return mixed(r, func(index int, id string, c call) []string {
		index += firstIndex
		return append(toolUse(r, index, id, c), fmt.Sprintf(`{"type":"content_block_stop","index":%d}`, index))
	})
}

func messagesTurn(r *rand.Rand) []event {
	return typed([]string{messageStart}, toolUses(r, 0), messageEnd)
}

// cutOff ends the block with an index as incomplete.
func cutOff(index int, block []string) []string {
	return append(block, fmt.Sprintf(`{"type":"content_block_stop","index":%d,"incomplete":true}`, index))
}

// cutCall is a call to a denied tool, which lacks its end or only its stop.
func cutCall(r *rand.Rand, index int) []string {
	arguments := pick(r, `{"query":"forbidden`, `{"query":"forbidden"}`)
	return cutOff(index, toolUse(r, index, "z", call{forbidden, arguments}))
}

// cutTurn runs out of tokens in its last call.
func cutTurn(r *rand.Rand) []event {
	const end = `{"type":"message_delta","usage":{},"delta":{"stop_reason":"max_tokens",` +
		`"stop_details":{"type":"max_tokens","resumption":{"type":"available","token":"more"}}}}`
	return typed([]string{messageStart}, toolUses(r, 0), cutCall(r, 2), []string{end, `{"type":"message_stop"}`})
}

// fallbackTurn is taken over by another model in the middle of its first block.
func fallbackTurn(r *rand.Rand) []event {
	text := cutOff(0, []string{`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"Let me"}}`})
	fallback := []string{
		`{"type":"content_block_start","index":0,"content_block":{"type":"fallback","from":{"model":"m"},"to":{"model":"n"}}}`,
		`{"type":"content_block_stop","index":0,"incomplete":false}`,
	}
	return typed([]string{messageStart}, pick(r, text, cutCall(r, 0)), fallback, toolUses(r, 1), messageEnd)
}

func geminiTurn(r *rand.Rand) []event {
	return typed(mixed(r, func(_ int, id string, c call) []string {
		const whole = `{"candidates":[{"index":0,"content":{"parts":[{"functionCall":{"id":%q,"name":%q,"args":%s}}]}}]}`
		return []string{fmt.Sprintf(whole, id, c.Name, c.Arguments)}
	}))
}

func converseTurn(r *rand.Rand) (all []event) {
	calls := mixed(r, func(index int, id string, c call) []string {
		all := []string{fmt.Sprintf(`contentBlockStart {"contentBlockIndex":%d,"start":{"toolUse":{"toolUseId":%q,"name":%q,"type":"tool_use"}}}`, index, id, c.Name)}
		for _, piece := range split(r, c.Arguments) {
			all = append(all, fmt.Sprintf(`contentBlockDelta {"contentBlockIndex":%d,"delta":{"toolUse":{"input":%q}}}`, index, piece))
		}
		return append(all, fmt.Sprintf(`contentBlockStop {"contentBlockIndex":%d}`, index))
	})
	for _, text := range slices.Concat([]string{`messageStart {"role":"assistant"}`}, calls, []string{`messageStop {"stopReason":"tool_use"}`}) {
		name, data, _ := strings.Cut(text, " ")
		all = append(all, event{name: name, data: parse(data)})
	}
	return all
}

func cohereTurn(r *rand.Rand) []event {
	calls := mixed(r, func(index int, id string, c call) []string {
		const step = `{"type":"tool-call-%s","index":%d,"delta":{"message":{"tool_calls":%s}}}`
		all := []string{fmt.Sprintf(step, "start", index, fmt.Sprintf(`{"id":%q,"type":"function","function":{"name":%q,"arguments":""}}`, id, c.Name))}
		for _, piece := range split(r, c.Arguments) {
			all = append(all, fmt.Sprintf(step, "delta", index, fmt.Sprintf(`{"function":{"arguments":%q}}`, piece)))
		}
		return append(all, fmt.Sprintf(`{"type":"tool-call-end","index":%d}`, index))
	})
	return typed([]string{`{"type":"message-start","id":"c","delta":{"message":{"role":"assistant"}}}`}, calls,
		[]string{`{"type":"message-end","delta":{"finish_reason":"TOOL_CALL"}}`, "[DONE]"})
}

func ollamaTurn(r *rand.Rand) []event {
	return typed(mixed(r, func(index int, id string, c call) []string {
		const whole = `{"message":{"role":"assistant","content":"","tool_calls":[{"id":%q,"function":{"index":%d,"name":%q,"arguments":%s}}]},"done":false}`
		return []string{fmt.Sprintf(whole, id, index, c.Name, c.Arguments)}
	}), []string{`{"message":{"role":"assistant","content":""},"done":true}`})
}
