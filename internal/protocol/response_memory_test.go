package protocol_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
)

// A piecewiseCall is how a format streams a call. Its piece has a verb for the text.
type piecewiseCall struct{ open, piece, close string }

var piecewiseCalls = map[string]piecewiseCall{
	"chat": {
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"a","function":{"name":"write_file"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"name":"write_file","arguments":%q}}]}}]}`,
		`{"choices":[{"delta":{},"finish_reason":"tool_calls"}]}`,
	},
	"responses": {
		`{"type":"response.output_item.added","item":{"type":"custom_tool_call","name":"patch"}}`,
		`{"type":"response.custom_tool_call_input.delta","delta":%q}`,
		"[DONE]",
	},
	"resumed responses": {
		`{"type":"response.function_call_arguments.delta","delta":""}`,
		`{"type":"response.function_call_arguments.delta","delta":%q}`,
		"[DONE]",
	},
	"anthropic": {
		`{"type":"content_block_start","content_block":{"type":"tool_use","name":"write_file"}}`,
		`{"type":"content_block_delta","delta":{"type":"input_json_delta","partial_json":%q}}`,
		`{"type":"content_block_stop"}`,
	},
	"gemini": {
		`{"candidates":[{"content":{"parts":[{"functionCall":{"name":"f","willContinue":true,"partialArgs":[{"jsonPath":"$.q","stringValue":""}]}}]}}]}`,
		`{"candidates":[{"content":{"parts":[{"functionCall":{"willContinue":true,"partialArgs":[{"jsonPath":"$.q","stringValue":%q}]}}]}}]}`,
		`{"candidates":[{"content":{"parts":[{"functionCall":{}}]}}]}`,
	},
	"interactions": {
		`{"event_type":"step.start","step":{"type":"function_call","name":"write_file"}}`,
		`{"event_type":"step.delta","delta":{"type":"arguments_delta","arguments":%q}}`,
		`{"event_type":"step.stop"}`,
	},
	"converse": {`{"start":{"toolUse":{"name":"write_file"}}}`, `{"delta":{"toolUse":{"input":%q}}}`, "[DONE]"},
	"cohere": {
		`{"type":"tool-call-start","delta":{"message":{"tool_calls":{"function":{"name":"write_file"}}}}}`,
		`{"type":"tool-call-delta","delta":{"message":{"tool_calls":{"function":{"arguments":%q}}}}}`,
		`{"type":"tool-call-end"}`,
	},
}

func readData(t testing.TB, response *protocol.Response, data string) protocol.Step {
	t.Helper()
	step, err := response.Read(stream.Event{Data: data}, stream.SSE, nil)
	if err != nil {
		t.Fatalf("%s: %v", data, err)
	}
	return step
}

func TestArgumentBytesFollowsTheArguments(t *testing.T) {
	const limit = 4096
	for name, call := range piecewiseCalls {
		t.Run(name, func(t *testing.T) {
			r := rand.New(rand.NewPCG(1, 2))
			response := protocol.NewResponse(&protocol.Client{}, protocol.ResponseOptions{Proposals: true, Limit: limit})
			readData(t, response, call.open)
			// The events add up to many times the limit.
			for want := response.ArgumentBytes(); want < limit-200; {
				size := r.IntN(5)
				want += size
				step := readData(t, response, fmt.Sprintf(call.piece, strings.Repeat("a", size)))
				if got := response.ArgumentBytes(); got != want || step.Action != protocol.Hold {
					t.Fatalf("got %d bytes and action %d, want %d", got, step.Action, want)
				}
			}
			if step := readData(t, response, call.close); len(step.Parts) != 1 || response.ArgumentBytes() != 0 {
				t.Errorf("at its end: %d parts, %d bytes", len(step.Parts), response.ArgumentBytes())
			}
		})
	}
}

func TestArgumentsOverTheLimitAreRefused(t *testing.T) {
	for name, call := range piecewiseCalls {
		response := protocol.NewResponse(&protocol.Client{}, protocol.ResponseOptions{Proposals: true, Limit: 4096})
		readData(t, response, call.open)
		_, err := response.Read(stream.Event{Data: fmt.Sprintf(call.piece, strings.Repeat("a", 4097))}, stream.SSE, nil)
		if err == nil || !strings.Contains(err.Error(), "--max-body") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOnlyAFrameThatCarriesNothingMayOvertakeAHeldCall(t *testing.T) {
	for event, want := range map[stream.Event]protocol.Action{
		{}:                                       protocol.PassAhead,
		{Name: "ping", Data: `{"type":"ping"}`}:  protocol.PassAhead,
		{Name: "other", Data: `{"type":"ping"}`}: protocol.Hold,
		{Name: "error"}:                          protocol.Hold,
		{Irregular: true}:                        protocol.Hold,
		{Unended: true}:                          protocol.Hold, // the next line would become part of it
	} {
		for framing, want := range map[stream.Framing]protocol.Action{stream.SSE: want, stream.JSONArray: protocol.Hold} {
			response := protocol.NewResponse(&protocol.Client{}, protocol.ResponseOptions{Proposals: true, Limit: 4096})
			readData(t, response, piecewiseCalls["anthropic"].open)
			if step, err := response.Read(event, framing, nil); err != nil || step.Action != want {
				t.Errorf("%+v in framing %d: got %d, %v", event, framing, step.Action, err)
			}
		}
	}
}

func heapInUse() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// kept/arguments is what the readers keep of a held call, under explain.
func BenchmarkHeldArguments(b *testing.B) {
	const size, pieceSize = 200_000, 20
	for name, call := range piecewiseCalls {
		b.Run(name, func(b *testing.B) {
			piece := fmt.Sprintf(call.piece, strings.Repeat("a", pieceSize))
			var response *protocol.Response
			before := heapInUse()
			for b.Loop() {
				response = protocol.NewResponse(&protocol.Client{}, protocol.ResponseOptions{Proposals: true, Explain: true, Limit: 2 * size})
				readData(b, response, call.open)
				for range size / pieceSize {
					readData(b, response, strings.Clone(piece))
				}
			}
			b.ReportMetric((heapInUse()-before)/size, "kept/arguments")
			runtime.KeepAlive(response)
		})
	}
}
