package differential_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicsse "github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"
)

// Each function here returns the calls that an SDK in Go announces as done, and
// those that it holds at the end of a stream which it read without an error.

// An upstream answers every request with its bytes.
type upstream []byte

func (u upstream) response() *http.Response {
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}},
		Body: io.NopCloser(bytes.NewReader(u)),
	}
}

func (u upstream) RoundTrip(*http.Request) (*http.Response, error) { return u.response(), nil }

func (u upstream) client() *http.Client { return &http.Client{Transport: u} }

// nowhere is an address for clients that never dial.
const nowhere = "http://127.0.0.1"

func chatInGo(body []byte) (calls []call) {
	stream := ssestream.NewStream[openai.ChatCompletionChunk](ssestream.NewDecoder(upstream(body).response()), nil) //nolint:bodyclose // it is in memory
	defer stream.Close()
	var sum openai.ChatCompletionAccumulator
	misfit := false
	for stream.Next() {
		misfit = !sum.AddChunk(stream.Current()) || misfit // Most programs go on.
		// Where calls interleave, this comes before the arguments do.
		if done, ok := sum.JustFinishedToolCall(); ok && strings.TrimSpace(done.Arguments) != "" {
			calls = append(calls, call{done.Name, done.Arguments})
		}
	}
	if stream.Err() != nil {
		return calls
	}
	for _, choice := range sum.Choices {
		for _, made := range choice.Message.ToolCalls {
			if !misfit || strings.TrimSpace(made.Function.Arguments) != "" { // a limit that docs/responses.md states
				calls = append(calls, call{made.Function.Name, made.Function.Arguments})
			}
		}
	}
	return calls
}

func responsesInGo(body []byte) (calls []call) {
	stream := ssestream.NewStream[responses.ResponseStreamEventUnion](ssestream.NewDecoder(upstream(body).response()), nil) //nolint:bodyclose // it is in memory
	defer stream.Close()
	var sum responses.ResponseAccumulator
	for stream.Next() {
		current := stream.Current()
		if item := current.Item; current.Type == "response.output_item.done" && item.Type == "function_call" {
			calls = append(calls, call{item.Name, item.AsFunctionCall().Arguments})
		}
		// The accumulator takes these events in their WebSocket type.
		var event responses.ResponsesServerEventUnion
		if json.Unmarshal([]byte(current.RawJSON()), &event) != nil || sum.AddEvent(event) != nil {
			return calls
		}
	}
	for _, item := range sum.Snapshot().Output {
		if item.Type == "function_call" && stream.Err() == nil {
			calls = append(calls, call{item.Name, item.Arguments})
		}
	}
	return calls
}

func messagesInGo(body []byte) []call {
	stream := anthropicsse.NewStream[anthropic.MessageStreamEventUnion](anthropicsse.NewDecoder(upstream(body).response()), nil) //nolint:bodyclose // it is in memory
	defer stream.Close()
	var sum messageSum
	for stream.Next() {
		if !sum.add(stream.Current()) {
			return sum.calls(false)
		}
	}
	return sum.calls(stream.Err() == nil)
}

// A messageSum is Anthropic's accumulator, and the calls whose blocks have stopped.
type messageSum struct {
	message anthropic.Message
	done    []call
}

func (s *messageSum) add(event anthropic.MessageStreamEventUnion) bool {
	if s.message.Accumulate(event) != nil {
		return false
	}
	if event.Type == "content_block_stop" {
		s.take(s.message.Content[event.Index])
	}
	return true
}

func (s *messageSum) addJSON(data []byte) bool {
	var event anthropic.MessageStreamEventUnion
	return json.Unmarshal(data, &event) == nil && event.Type != "error" && s.add(event)
}

func (s *messageSum) take(blocks ...anthropic.ContentBlockUnion) {
	for _, block := range blocks {
		if block.Type == "tool_use" {
			s.done = append(s.done, call{block.Name, string(block.Input)})
		}
	}
}

func (s *messageSum) calls(endedWell bool) []call {
	if endedWell {
		s.take(s.message.Content...)
	}
	return s.done
}

func geminiInGo(body []byte) (calls []call) {
	ctx := context.Background()
	sdk, err := genai.NewClient(ctx, &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: "test", HTTPClient: upstream(body).client(),
		HTTPOptions: genai.HTTPOptions{BaseURL: nowhere},
	})
	if err != nil {
		panic(err)
	}
	defer func() { _ = recover() }() // The SDK panics on a field of another type.
	for response, err := range sdk.Models.GenerateContentStream(ctx, "m", genai.Text("hello"), nil) {
		if err != nil {
			break
		}
		for _, candidate := range response.Candidates {
			for _, part := range candidate.Content.Parts {
				if made := part.FunctionCall; made != nil {
					calls = append(calls, call{made.Name, encode(made.Args)})
				}
			}
		}
	}
	return calls
}
