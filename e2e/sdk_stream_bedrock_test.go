package e2e_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
)

// bedrockClient loads no configuration, so it looks for no real credentials.
func bedrockClient(url string) *bedrockruntime.Client {
	return bedrockruntime.New(bedrockruntime.Options{
		Region: "us-east-1", BaseEndpoint: &url,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		}),
	})
}

func converseTurn(ctx context.Context, url, prompt string, streamed bool) (got modelTurn, err error) {
	messages := []types.Message{{Role: types.ConversationRoleUser, Content: []types.ContentBlock{&types.ContentBlockMemberText{Value: prompt}}}}
	tools := &types.ToolConfiguration{Tools: []types.Tool{&types.ToolMemberToolSpec{Value: types.ToolSpecification{
		Name: new(declared), InputSchema: &types.ToolInputSchemaMemberJson{Value: document.NewLazyDocument(map[string]string{"type": "object"})},
	}}}}
	if streamed {
		output, err := bedrockClient(url).ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{ModelId: new("m"), Messages: messages, ToolConfig: tools})
		if err != nil {
			return got, err
		}
		return turnOfConverseStream(output.GetStream())
	}
	output, err := bedrockClient(url).Converse(ctx, &bedrockruntime.ConverseInput{ModelId: new("m"), Messages: messages, ToolConfig: tools})
	if err != nil {
		return got, err
	}
	message, ok := output.Output.(*types.ConverseOutputMemberMessage)
	if !ok {
		return got, fmt.Errorf("the output is a %T", output.Output)
	}
	got.Stop = string(output.StopReason)
	for _, block := range message.Value.Content {
		switch block := block.(type) {
		case *types.ContentBlockMemberText:
			got.Text += block.Value
		case *types.ContentBlockMemberToolUse:
			arguments, _ := block.Value.Input.MarshalSmithyDocument() // It was JSON.
			got.Calls = append(got.Calls, string(arguments))
		}
	}
	return got, nil
}

// The SDK has no accumulator for these events.
func turnOfConverseStream(stream *bedrockruntime.ConverseStreamEventStream) (got modelTurn, err error) {
	defer stream.Close()
	for event := range stream.Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			got.Calls = append(got.Calls, "")
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			switch delta := event.Value.Delta.(type) {
			case *types.ContentBlockDeltaMemberText:
				got.Text += delta.Value
			case *types.ContentBlockDeltaMemberToolUse:
				got.Calls[len(got.Calls)-1] += *delta.Value.Input
			}
		case *types.ConverseStreamOutputMemberMessageStop:
			got.Stop = string(event.Value.StopReason)
		}
	}
	return got, stream.Err()
}

// invokeTurn speaks Anthropic's format through InvokeModel.
func invokeTurn(ctx context.Context, url, prompt string, streamed bool) (got modelTurn, err error) {
	body := fmt.Appendf(nil, `{"anthropic_version":"bedrock-2023-05-31","max_tokens":100,"messages":[{"role":"user","content":%q}],`+
		`"tools":[{"name":%q,"input_schema":{"type":"object"}}]}`, prompt, declared)
	var message anthropic.Message
	if !streamed {
		output, err := bedrockClient(url).InvokeModel(ctx, &bedrockruntime.InvokeModelInput{ModelId: new("m"), Body: body, ContentType: new("application/json")})
		if err != nil {
			return got, err
		}
		err = json.Unmarshal(output.Body, &message)
		return turnOfMessage(&message), err
	}
	output, err := bedrockClient(url).InvokeModelWithResponseStream(ctx,
		&bedrockruntime.InvokeModelWithResponseStreamInput{ModelId: new("m"), Body: body, ContentType: new("application/json")})
	if err != nil {
		return got, err
	}
	stream := output.GetStream()
	defer stream.Close()
	for frame := range stream.Events() {
		chunk, ok := frame.(*types.ResponseStreamMemberChunk)
		if !ok {
			return got, fmt.Errorf("a frame is a %T", frame)
		}
		var event anthropic.MessageStreamEventUnion
		err = errors.Join(err, json.Unmarshal(chunk.Value.Bytes, &event))
		err = errors.Join(err, message.Accumulate(event))
	}
	return turnOfMessage(&message), errors.Join(err, stream.Err())
}
