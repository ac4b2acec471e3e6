package differential_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/genai"
	"google.golang.org/genai/interactions/models/interactions"
	"google.golang.org/genai/interactions/models/operations"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
)

// keepAliveFor is what toolgate sends once it has read a turn.
func keepAliveFor(t *testing.T, turn []event) []byte {
	t.Helper()
	reader := protocol.NewResponse(&protocol.Client{}, protocol.ResponseOptions{Proposals: true, Limit: 1 << 20})
	for _, e := range turn {
		_, err := reader.Read(stream.Event{Name: e.name, Data: e.data.String()}, stream.SSE, nil)
		must(t, err)
	}
	return reader.KeepAlive(stream.SSE)
}

// withKeepAlives writes a turn with two of them before each event.
func withKeepAlives(turn []event, keepAlive []byte) (out []byte) {
	for _, e := range turn {
		out = appendSSE(slices.Concat(out, keepAlive, keepAlive), e)
	}
	return out
}

func sorted(calls []call) []call {
	slices.SortFunc(calls, func(a, b call) int { return strings.Compare(a.Name+a.Arguments, b.Name+b.Arguments) })
	return calls
}

func TestSDKsIgnoreKeepAlives(t *testing.T) {
	t.Parallel()
	python := startPython(t)
	for _, api := range apis {
		if !slices.Contains([]string{"chat", "responses", "messages", "cohere"}, api.name) {
			continue
		}
		turn := api.turn(rand.New(rand.NewPCG(*seed, 0)))
		keepAlive := keepAliveFor(t, turn)
		if keepAlive == nil {
			t.Errorf("%s has no keep-alive", api.name)
		}
		for client, assemble := range api.sdks(python) {
			want := sorted(assemble(overSSE.written(turn)))
			got := sorted(assemble(withKeepAlives(turn, keepAlive)))
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s, %s: got %q, want %q", api.name, client, got, want)
			}
		}
	}
}

func TestGeminiGetsNoKeepAliveSinceItsSDKRaisesOnAComment(t *testing.T) {
	turn := geminiTurn(rand.New(rand.NewPCG(*seed, 0)))
	if keepAlive := keepAliveFor(t, turn); keepAlive != nil {
		t.Errorf("it gets %q", keepAlive)
	}
	if calls := geminiInGo(withKeepAlives(turn, []byte(": keep-alive\n"))); len(calls) > 0 {
		t.Errorf("the SDK now reads past a comment, and finds %q", calls)
	}
}

// interactionText is the text that Google's SDK reads from an Interactions stream.
func interactionText(t *testing.T, body []byte) (text string) {
	t.Helper()
	sdk, err := genai.NewClient(t.Context(), &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: "test", HTTPClient: upstream(body).client(),
		HTTPOptions: genai.HTTPOptions{BaseURL: nowhere},
	})
	must(t, err)
	request := interactions.CreateModelInteraction{Model: "m", Input: new(interactions.NewInteractionsInput("hello")), Stream: new(true)}
	response, err := sdk.Interactions.Create(t.Context(), operations.CreateInteractionRequest{Body: operations.NewCreateInteractionRequestBody(request)})
	must(t, err)
	events := response.InteractionSSEStreamEvent
	defer events.Close()
	for events.Next() {
		if delta := events.Value().GetDataStepDelta(); delta != nil {
			text += delta.GetDeltaText().GetText()
		}
	}
	must(t, events.Err())
	return text
}

const interactionDelta = `{"event_type":"step.delta","index":0,"delta":{"type":"text","text":"a"}}`

func TestGeminisInteractionsClientIgnoresKeepAlives(t *testing.T) {
	turn := typed([]string{interactionDelta, interactionDelta, "[DONE]"})
	keepAlive := keepAliveFor(t, turn)
	if got := interactionText(t, withKeepAlives(turn, keepAlive)); keepAlive == nil || got != "aa" {
		t.Errorf("with %q, the SDK has %q", keepAlive, got)
	}
}

func TestGeminisInteractionsClientAcceptsAnExplanation(t *testing.T) {
	const call = `{"event_type":"step.start","index":1,"step":{"type":"function_call","name":"forbidden"}}`
	engine := engineFor(t, "pack: {on_blocked_proposal: explain}"+streamPack)
	out, _ := released(t, engine, rand.New(rand.NewPCG(*seed, 0)), overSSE, typed([]string{interactionDelta, call}))
	if got := interactionText(t, out); !strings.HasPrefix(got, "a\n\nBlocked by toolgate") {
		t.Errorf("the SDK has %q", got)
	}
}
