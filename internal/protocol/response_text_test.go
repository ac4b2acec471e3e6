package protocol_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/testutil/corpus"
)

// In these events, W stands for some words.
var (
	messagesEvents = []string{
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"W"}}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"W"}   }`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"W"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":"W"}}`,
		`{"type":"content_block_delta","index":0,"index":0,"delta":{"text":"W"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"W"}}`,
		`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","text":"W","partial_json":"{}"}}`,
		`{"type":"content_block_delta","delta":{"text":"W"},"content_block":{"type":"text"}}`,
		`{"type":"content_block_delta","delta":{"text":"W"},"content":[{"type":"tool_use","name":"Bash","input":{}}]}`,
		`{"type":"content_block_start","index":0,"content_block":{"type":"text","text":"W"}}`,
		`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"a","name":"Bash","input":{}}}`,
		`{"type":"content_block_stop","index":1,"delta":{"text":"W"}}`,
		`{"type":"content_block_stop","index":1,"incomplete":true}`,
		`{"type":"message_start","message":{"content":[]}}`,
		`{"type":"message_start","delta":{"text":"W"}}`,
		`{"type":"ping"}`,
	}
	chatEvents = []string{
		`{"id":"a","choices":[{"index":0,"delta":{"content":"W"},"finish_reason":null}],"obfuscation":"W"}`,
		`{"id":"a","choices":[{"index":0,"delta":{"role":"assistant","content":"W","reasoning":"W"}}]}`,
		`{"id":"b","choices":[{"index":1,"delta":{"content":"W"}},{"index":0,"delta":{"content":"W"}}]}`,
		`{"id":"a","choices":[{"index":0,"delta":{"content":"W"},"finish_reason":"stop"}]}`,
		`{"id":"W","choices":[{"index":0,"delta":{"content":"W"}}]}`,
		`{"id":{"content":"W"},"choices":[{"index":0,"delta":{"content":"W"}}]}`,
		`{"id":"a","choices":[{"index":0,"delta":{"content":"W"}}],"Choices":[]}`,
		`{"id":"a","choices":[{"index":0,"delta":{"content":"W","tool_calls":[{"index":0,"id":"c","function":{"name":"Bash","arguments":"{}"}}]}}]}`,
		`{"id":"a","choices":[{"delta":{"content":"W"},"message":{"tool_calls":[{"function":{"name":"Bash","arguments":"{}"}}]}}]}`,
		`[{"id":"a","choices":[{"index":0,"delta":{"content":"W"}}]}]`,
		`{"choices":[{"content":"W"}],"choices":[]}`,
		`{"choices":[{"message":{"tool_calls":[{"function":{"name":"Bash","arguments":{"a":"` + "\ufffd" + `"}}}]}}]}`,
		`{"error":{"message":"W"}}`,
		stream.DoneMarker,
	}
	usualWords = []string{"a", " the word", `\n\n`, `\"quoted\"`, `\\`, "é世", "", "toolUse", "tool_use", "}", "web_search_call"}
	oddWords   = []string{
		`\`, `"`, `\x`, `\u0041`, `\ud800`, `\u00`, "\xff", "\xe4\xb8", "\n", "\x00", `\"}}`,
		`","partial_json":"{}`, `\\","partial_json":"{}`, `","text":"`, `"},"content":[{"type":"tool_use","name":"Bash"}],"x":{"y":"`,
		`","tool_calls":[{"index":0,"function":{"name":"Bash","arguments":"{}"}}],"x":"`,
	}
)

// twins reads a stream with the fast path and without it.
type twins struct {
	fast, plain *protocol.Response
	skipped     int
}

func newTwins() *twins {
	options := protocol.ResponseOptions{Proposals: true, Explain: true, VendorTools: true, Limit: 1 << 20}
	both := &twins{fast: protocol.NewResponse(&protocol.Client{}, options), plain: protocol.NewResponse(&protocol.Client{}, options)}
	both.plain.ReadEveryEvent()
	return both
}

// read reports whether the stream goes on.
func (w *twins) read(t *testing.T, event stream.Event) bool {
	t.Helper()
	if w.fast.Skips(event) {
		w.skipped++
	}
	got := afterReading(w.fast, event)
	want := afterReading(w.plain, event)
	if got != want {
		t.Fatalf("%+v\ngot  %s\nwant %s", event, got, want)
	}
	return !strings.HasPrefix(want, "refuse") && !strings.HasPrefix(want, "fail")
}

// afterReading gives an event's outcome, and how the stream would be ended after it.
func afterReading(response *protocol.Response, event stream.Event) string {
	step, err := response.Read(event, stream.SSE, nil)
	if err == nil && step.Action == protocol.Release {
		response.Released()
	}
	ending, _ := response.Stop(&protocol.Denial{}, stream.SSE, true)
	isUntrusted, format := response.UntrustedAndFormat()
	return fmt.Sprintf("%s, %v, %T, %+v", outcomeOf(step, err), isUntrusted, format, ending)
}

func pickOne(random *rand.Rand, from []string) string { return from[random.IntN(len(from))] }

func withWords(random *rand.Rand, data string) string {
	pieces := strings.Split(data, "W")
	for i := range pieces[1:] {
		words := usualWords
		if random.IntN(12) == 0 {
			words = oddWords
		}
		pieces[i] += pickOne(random, words)
	}
	return strings.Join(pieces, "")
}

func TestARunOfTextIsReadAsEachEventAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(21, 1))
	names := []string{"", "", "content_block_delta", "content_block_delta", "message_start", "contentBlockStop", "error"}
	skipped := 0
	for range 6000 {
		both := newTwins()
		events := [][]string{messagesEvents, chatEvents}[random.IntN(2)]
		data := events[0]
		name := ""
		for range 30 {
			if random.IntN(3) == 0 {
				data = pickOne(random, events)
			}
			if random.IntN(10) == 0 {
				name = pickOne(random, names)
			}
			if !both.read(t, stream.Event{Name: name, Data: withWords(random, data), Irregular: random.IntN(40) == 0}) {
				break
			}
		}
		skipped += both.skipped
	}
	if skipped < 5000 {
		t.Errorf("only %d events took the fast path", skipped)
	}
}

func TestManyRecordedEventsContinueARunOfText(t *testing.T) {
	apis := []string{"anthropic", "openai-chat"}
	all := map[string]int{}
	skipped := map[string]int{}
	for _, exchange := range corpus.Traffic(t) {
		if !slices.Contains(apis, exchange.API) || !strings.Contains(exchange.ResponseType, "event-stream") {
			continue
		}
		both := newTwins()
		gate := stream.New(stream.MediaSSE, false)
		gate.Write([]byte(exchange.Response), true)
		for {
			event, isWhole, err := gate.Next()
			if err != nil || !isWhole || !both.read(t, event) {
				break
			}
			all[exchange.API]++
		}
		skipped[exchange.API] += both.skipped
	}
	t.Logf("skipped %v of %v", skipped, all)
	for _, api := range apis {
		if skipped[api]*3 <= all[api] {
			t.Errorf("%s: %d of %d events took the fast path, want over a third", api, skipped[api], all[api])
		}
	}
}
