package differential_test

import (
	"context"
	"errors"
	"io"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"
	cohere "github.com/cohere-ai/cohere-go/v2"
	cohereoption "github.com/cohere-ai/cohere-go/v2/option"
	coherev2 "github.com/cohere-ai/cohere-go/v2/v2"
	ollama "github.com/ollama/ollama/api"
)

// The SDKs here decode events, and leave the joining to their users.

// A joiner gathers pieces by their index. A second start replaces the first.
type joiner struct {
	byIndex map[int]*call
	done    []call
}

func (j *joiner) start(index int, name, piece *string) {
	if j.byIndex == nil {
		j.byIndex = map[int]*call{}
	}
	j.byIndex[index] = &call{aws.ToString(name), aws.ToString(piece)}
}

func (j *joiner) add(index int, piece *string) {
	if c := j.byIndex[index]; c != nil {
		c.Arguments += aws.ToString(piece)
	}
}

func (j *joiner) stop(index int) {
	if c := j.byIndex[index]; c != nil {
		j.done = append(j.done, *c)
	}
}

func (j *joiner) calls(endedWell bool) []call {
	for index := range j.byIndex {
		if endedWell {
			j.stop(index)
		}
	}
	return j.done
}

// bedrock loads no configuration, so it looks for no real credentials.
func bedrock(body []byte) *bedrockruntime.Client {
	return bedrockruntime.New(bedrockruntime.Options{
		Region: "us-east-1", BaseEndpoint: new(nowhere), HTTPClient: upstream(body).client(),
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		}),
	})
}

func converseInGo(body []byte) []call {
	output, err := bedrock(body).ConverseStream(context.Background(), &bedrockruntime.ConverseStreamInput{ModelId: new("m")})
	if err != nil {
		panic(err)
	}
	stream := output.GetStream()
	defer stream.Close()
	var sum joiner
	for event := range stream.Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			start, ok := event.Value.Start.(*types.ContentBlockStartMemberToolUse)
			if ok && start.Value.Type != types.ToolUseTypeServerToolUse {
				sum.start(int(aws.ToInt32(event.Value.ContentBlockIndex)), start.Value.Name, nil)
			}
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			if delta, ok := event.Value.Delta.(*types.ContentBlockDeltaMemberToolUse); ok {
				sum.add(int(aws.ToInt32(event.Value.ContentBlockIndex)), delta.Value.Input)
			}
		case *types.ConverseStreamOutputMemberContentBlockStop:
			sum.stop(int(aws.ToInt32(event.Value.ContentBlockIndex)))
		}
	}
	return sum.calls(stream.Err() == nil)
}

// invokeInGo gives each chunk to Anthropic's accumulator.
func invokeInGo(body []byte) []call {
	output, err := bedrock(body).InvokeModelWithResponseStream(context.Background(),
		&bedrockruntime.InvokeModelWithResponseStreamInput{ModelId: new("m"), Body: []byte("{}")})
	if err != nil {
		panic(err)
	}
	stream := output.GetStream()
	defer stream.Close()
	var sum messageSum
	for frame := range stream.Events() {
		if chunk, ok := frame.(*types.ResponseStreamMemberChunk); ok && !sum.addJSON(chunk.Value.Bytes) {
			return sum.calls(false)
		}
	}
	return sum.calls(stream.Err() == nil)
}

func cohereInGo(body []byte) []call {
	sdk := coherev2.NewClient(cohereoption.WithBaseURL(nowhere), cohereoption.WithToken("test"), cohereoption.WithHTTPClient(upstream(body).client()))
	stream, err := sdk.ChatStream(context.Background(), &cohere.V2ChatStreamRequest{Model: "m"})
	if err != nil {
		panic(err)
	}
	defer stream.Close()
	var sum joiner
	for {
		switch event, err := stream.Recv(); {
		case err != nil || event.MessageEnd.GetDelta().GetError() != nil:
			return sum.calls(errors.Is(err, io.EOF))
		case event.ToolCallStart != nil:
			function := event.ToolCallStart.GetDelta().GetMessage().GetToolCalls().GetFunction()
			sum.start(aws.ToInt(event.ToolCallStart.Index), function.GetName(), function.GetArguments())
		case event.ToolCallDelta != nil:
			sum.add(aws.ToInt(event.ToolCallDelta.Index), event.ToolCallDelta.GetDelta().GetMessage().GetToolCalls().GetFunction().GetArguments())
		case event.ToolCallEnd != nil:
			sum.stop(aws.ToInt(event.ToolCallEnd.Index))
		}
	}
}

func ollamaInGo(body []byte) (calls []call) {
	base, _ := url.Parse(nowhere) // It is well-formed.
	// Calls come whole, so those before an error count.
	_ = ollama.NewClient(base, upstream(body).client()).Chat(context.Background(), &ollama.ChatRequest{}, func(response ollama.ChatResponse) error {
		for _, made := range response.Message.ToolCalls {
			calls = append(calls, call{made.Function.Name, made.Function.Arguments.String()})
		}
		return nil
	})
	return calls
}
