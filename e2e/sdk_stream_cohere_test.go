package e2e_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	cohere "github.com/cohere-ai/cohere-go/v2"
	cohereoption "github.com/cohere-ai/cohere-go/v2/option"
	coherev2 "github.com/cohere-ai/cohere-go/v2/v2"
)

func (a modelAnswer) cohere() (v vendorAnswer) {
	var content, calls []string
	v.addTyped("message-start", `"id":"c1","delta":{"message":{"role":"assistant","content":[],"tool_plan":"","tool_calls":[]}}`)
	if a.text != "" {
		content = append(content, fmt.Sprintf(`{"type":"text","text":%q}`, a.text))
		v.addTyped("content-start", `"index":0,"delta":{"message":{"content":{"type":"text","text":""}}}`)
		v.addTyped("content-delta", `"index":0,"delta":{"message":{"content":{"text":%q}}}`, a.text)
		v.addTyped("content-end", `"index":0`)
	}
	for i, arguments := range a.calls {
		const call = `{"id":"call_%d","type":"function","function":{"name":%q,"arguments":%q}}`
		calls = append(calls, fmt.Sprintf(call, i, declared, arguments))
		v.addTyped("tool-call-start", `"index":%d,"delta":{"message":{"tool_calls":%s}}`, i, fmt.Sprintf(call, i, declared, ""))
		for _, half := range halves(arguments) {
			v.addTyped("tool-call-delta", `"index":%d,"delta":{"message":{"tool_calls":{"function":{"arguments":%q}}}}`, i, half)
		}
		v.addTyped("tool-call-end", `"index":%d`, i)
	}
	v.addTyped("message-end", `"delta":{"finish_reason":"TOOL_CALL"}`)
	v.add("", "[DONE]")
	v.whole = fmt.Sprintf(`{"id":"c1","finish_reason":"TOOL_CALL","message":{"role":"assistant","content":[%s],"tool_calls":[%s]}}`,
		strings.Join(content, ","), strings.Join(calls, ","))
	return v
}

// inOneRead gives the SDK a whole body at once. It fails on a read that ends
// between two events, with or without toolgate.
type inOneRead struct{}

func (inOneRead) Do(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, err
}

func cohereTurn(ctx context.Context, url, prompt string, streamed bool) (got modelTurn, err error) {
	client := coherev2.NewClient(cohereoption.WithBaseURL(url), cohereoption.WithToken("test"), cohereoption.WithHTTPClient(inOneRead{}))
	messages := cohere.ChatMessages{{Role: "user", User: &cohere.UserMessageV2{Content: &cohere.UserMessageV2Content{String: prompt}}}}
	tools := []*cohere.ToolV2{{Function: &cohere.ToolV2Function{Name: declared}}}
	if streamed {
		stream, err := client.ChatStream(ctx, &cohere.V2ChatStreamRequest{Model: "m", Messages: messages, Tools: tools})
		if err != nil {
			return got, err
		}
		defer stream.Close()
		return turnOfCohereStream(stream.Recv)
	}
	response, err := client.Chat(ctx, &cohere.V2ChatRequest{Model: "m", Messages: messages, Tools: tools})
	if err != nil {
		return got, err
	}
	got.Stop = string(response.FinishReason)
	for _, block := range response.Message.Content {
		got.Text += block.Text.Text
	}
	for _, call := range response.Message.ToolCalls {
		got.Calls = append(got.Calls, *call.Function.Arguments)
	}
	return got, nil
}

// The SDK has no accumulator, and gives a stream's error as a field of its last event.
func turnOfCohereStream(receive func() (cohere.V2ChatStreamResponse, error)) (got modelTurn, err error) {
	var failure error
	for {
		switch event, err := receive(); {
		case errors.Is(err, io.EOF):
			return got, failure
		case err != nil:
			return got, err
		case event.ContentDelta != nil:
			got.Text += *event.ContentDelta.Delta.Message.Content.Text
		case event.ToolCallStart != nil:
			got.Calls = append(got.Calls, "")
		case event.ToolCallDelta != nil:
			got.Calls[*event.ToolCallDelta.Index] += *event.ToolCallDelta.Delta.Message.ToolCalls.Function.Arguments
		case event.MessageEnd != nil && *event.MessageEnd.Delta.FinishReason == cohere.ChatFinishReasonError:
			failure = errors.New(*event.MessageEnd.Delta.Error)
		case event.MessageEnd != nil:
			got.Stop = string(*event.MessageEnd.Delta.FinishReason)
		}
	}
}
