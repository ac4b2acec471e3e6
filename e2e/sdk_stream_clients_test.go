package e2e_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"
)

// A modelTurn is what an SDK made of an answer.
type modelTurn struct {
	Text  string
	Calls []string // their arguments
	Stop  string
	Error string
}

// A turnTaker asks for one turn. With an error, it returns what had arrived.
type turnTaker func(ctx context.Context, url, prompt string, streamed bool) (modelTurn, error)

func chatTurn(ctx context.Context, url, prompt string, streamed bool) (got modelTurn, err error) {
	service := openAIClient(http.DefaultClient, url).Chat.Completions
	params := openai.ChatCompletionNewParams{
		Model:    "m",
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage(prompt)},
		Tools:    []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: declared})},
	}
	var completion *openai.ChatCompletion
	if streamed {
		var sum openai.ChatCompletionAccumulator
		stream := service.NewStreaming(ctx, params)
		defer stream.Close()
		for stream.Next() {
			if !sum.AddChunk(stream.Current()) {
				return got, fmt.Errorf("a chunk does not fit: %s", stream.Current().RawJSON())
			}
		}
		completion = &sum.ChatCompletion
		err = stream.Err()
	} else {
		completion, err = service.New(ctx, params)
		if err != nil {
			return got, err
		}
	}
	for _, choice := range completion.Choices {
		got.Text += choice.Message.Content
		got.Stop = choice.FinishReason
		for _, call := range choice.Message.ToolCalls {
			got.Calls = append(got.Calls, call.Function.Arguments)
		}
	}
	return got, err
}

func responsesTurn(ctx context.Context, url, prompt string, streamed bool) (got modelTurn, err error) {
	service := openAIClient(http.DefaultClient, url).Responses
	params := responses.ResponseNewParams{
		Model: "m",
		Input: responses.ResponseNewParamsInputUnion{OfString: openai.String(prompt)},
		Tools: []responses.ToolUnionParam{{OfFunction: &responses.FunctionToolParam{Name: declared}}},
	}
	if !streamed {
		response, err := service.New(ctx, params)
		if err != nil {
			return got, err
		}
		return turnOfResponse(response), nil
	}
	stream := service.NewStreaming(ctx, params)
	defer stream.Close()
	// The SDK's accumulator takes these events in their WebSocket type.
	var sum responses.ResponseAccumulator
	for sequence := int64(0); stream.Next(); sequence++ {
		var event responses.ResponsesServerEventUnion
		current := stream.Current()
		if current.Type == "response.completed" {
			break
		}
		if err := json.Unmarshal([]byte(current.RawJSON()), &event); err != nil {
			return got, err
		}
		if err := sum.AddEvent(event); err != nil || current.SequenceNumber != sequence {
			return got, errors.Join(err, fmt.Errorf("event %d does not fit: %s", sequence, current.RawJSON()))
		}
	}
	got.Text = sum.Snapshot().OutputText()
	for _, item := range sum.Snapshot().Output {
		if item.Type == "function_call" {
			got.Calls = append(got.Calls, item.Arguments)
		}
	}
	if stream.Err() != nil {
		return got, stream.Err()
	}
	last := turnOfResponse(new(stream.Current().Response))
	if last.Text != got.Text || !slices.Equal(last.Calls, got.Calls) {
		return got, fmt.Errorf("the last event has another output: %+v", last)
	}
	return last, nil
}

func turnOfResponse(response *responses.Response) modelTurn {
	got := modelTurn{Text: response.OutputText(), Stop: string(response.Status)}
	for _, item := range response.Output {
		if item.Type == "function_call" {
			got.Calls = append(got.Calls, item.AsFunctionCall().Arguments)
		}
	}
	return got
}

func anthropicTurn(ctx context.Context, url, prompt string, streamed bool) (got modelTurn, err error) {
	service := anthropic.NewClient(anthropicoption.WithBaseURL(url), anthropicoption.WithAPIKey("test")).Messages
	params := anthropic.MessageNewParams{
		Model:     "m",
		MaxTokens: 100,
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock(prompt))},
		Tools:     []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{Name: declared}}},
	}
	message := &anthropic.Message{}
	if streamed {
		stream := service.NewStreaming(ctx, params)
		defer stream.Close()
		for err == nil && stream.Next() {
			err = message.Accumulate(stream.Current())
		}
		err = errors.Join(err, stream.Err())
	} else {
		message, err = service.New(ctx, params)
		if err != nil {
			return got, err
		}
	}
	return turnOfMessage(message), err
}

func turnOfMessage(message *anthropic.Message) modelTurn {
	got := modelTurn{Stop: string(message.StopReason)}
	for _, block := range message.Content {
		got.Text += block.Text
		if block.Type == "tool_use" {
			got.Calls = append(got.Calls, string(block.Input))
		}
	}
	return got
}

func geminiTurn(ctx context.Context, url, prompt string, streamed bool) (got modelTurn, err error) {
	sdk, err := genai.NewClient(ctx, &genai.ClientConfig{Backend: genai.BackendGeminiAPI, APIKey: "test", HTTPOptions: genai.HTTPOptions{BaseURL: url}})
	if err != nil {
		return got, err
	}
	config := &genai.GenerateContentConfig{Tools: []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: declared}}}}}
	answers := func(yield func(*genai.GenerateContentResponse, error) bool) {
		yield(sdk.Models.GenerateContent(ctx, "m", genai.Text(prompt), config))
	}
	if streamed {
		answers = sdk.Models.GenerateContentStream(ctx, "m", genai.Text(prompt), config)
	}
	for response, err := range answers {
		if err != nil {
			return got, err
		}
		got.Stop = string(response.Candidates[0].FinishReason)
		for _, part := range response.Candidates[0].Content.Parts {
			got.Text += part.Text
			if part.FunctionCall != nil {
				arguments, _ := json.Marshal(part.FunctionCall.Args) // It was JSON.
				got.Calls = append(got.Calls, string(arguments))
			}
		}
	}
	return got, nil
}
