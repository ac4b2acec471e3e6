package e2e_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"

	"toolgate.example/toolgate/e2e/harness"
)

// sdkCall offers the model one tool and returns its text.
type sdkCall func(ctx context.Context, client *http.Client, url, tool string) (string, error)

var sdks = []struct {
	name   string
	call   sdkCall
	answer string
}{
	{"OpenAI chat", openAIChat, `{"choices":[{"message":{"role":"assistant","content":"Sunny."}}]}`},
	{"OpenAI responses", openAIResponses, `{"output":[{"type":"message","content":[{"type":"output_text","text":"Sunny."}]}]}`},
	{"Anthropic", anthropicMessages, `{"type":"message","role":"assistant","content":[{"type":"text","text":"Sunny."}]}`},
	{"Gemini", geminiGenerate, `{"candidates":[{"content":{"role":"model","parts":[{"text":"Sunny."}]}}]}`},
}

func TestOfficialSDKs(t *testing.T) {
	t.Parallel()
	for _, sdk := range sdks {
		t.Run(sdk.name, func(t *testing.T) {
			vendor := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, sdk.answer)
			})
			gate := harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, weatherPack)}, vendor)

			text, err := sdk.call(t.Context(), &http.Client{Transport: &attempts{}}, gate.Proxy.URL(), declared)
			if received := gate.Upstream.Take(); err != nil || text != "Sunny." || len(received) != 1 {
				t.Fatalf("allowed request: text %q, error %v, %d requests upstream", text, err, len(received))
			}

			var sent attempts
			_, err = sdk.call(t.Context(), &http.Client{Transport: &sent}, gate.Proxy.URL(), undeclared)
			gate.WantNothingUpstream(t)
			if err == nil || len(sent.decisionIDs) != 1 {
				t.Fatalf("denied request: error %v after %d attempts, want an error after one", err, len(sent.decisionIDs))
			}
			harness.WantMentions(t, vendorMessage(t, err), undeclared, gate.Toolgate.Decision(sent.decisionIDs[0]).ID)
		})
	}
}

// attempts notes the decision behind each try that an SDK makes.
type attempts struct{ decisionIDs []string }

func (a *attempts) RoundTrip(r *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil {
		a.decisionIDs = append(a.decisionIDs, response.Header.Get("X-Toolgate-Decision-Id"))
	}
	return response, err
}

// vendorMessage returns the reason in an SDK's typed error. An SDK that cannot
// parse a body passes it on whole, so each case also checks a parsed field.
func vendorMessage(t *testing.T, err error) string {
	t.Helper()
	if e, ok := errors.AsType[*openai.Error](err); ok && e.StatusCode == http.StatusForbidden && e.Code == "undeclared_tool" {
		return e.Message
	}
	if e, ok := errors.AsType[*anthropic.Error](err); ok && e.StatusCode == http.StatusForbidden && e.Type() == "permission_error" {
		return e.Error()
	}
	if e, ok := errors.AsType[genai.APIError](err); ok && e.Code == http.StatusForbidden && e.Status == "PERMISSION_DENIED" {
		return e.Message
	}
	t.Fatalf("not the vendor's own error for a 403: %T: %[1]v", err)
	return ""
}

func openAIClient(client *http.Client, url string) *openai.Client {
	return new(openai.NewClient(openaioption.WithBaseURL(url+"/v1"), openaioption.WithHTTPClient(client), openaioption.WithAPIKey("test")))
}

func openAIChat(ctx context.Context, client *http.Client, url, tool string) (string, error) {
	completion, err := openAIClient(client, url).Chat.Completions.New(ctx, openai.ChatCompletionNewParams{
		Model:    "m",
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Weather?")},
		Tools:    []openai.ChatCompletionToolUnionParam{openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: tool})},
	})
	if err != nil {
		return "", err
	}
	return completion.Choices[0].Message.Content, nil
}

func openAIResponses(ctx context.Context, client *http.Client, url, tool string) (string, error) {
	response, err := openAIClient(client, url).Responses.New(ctx, responses.ResponseNewParams{
		Model: "m",
		Input: responses.ResponseNewParamsInputUnion{OfString: openai.String("Weather?")},
		Tools: []responses.ToolUnionParam{{OfFunction: &responses.FunctionToolParam{Name: tool}}},
	})
	if err != nil {
		return "", err
	}
	return response.OutputText(), nil
}

func anthropicMessages(ctx context.Context, client *http.Client, url, tool string) (string, error) {
	sdk := anthropic.NewClient(anthropicoption.WithBaseURL(url), anthropicoption.WithHTTPClient(client), anthropicoption.WithAPIKey("test"))
	message, err := sdk.Messages.New(ctx, anthropic.MessageNewParams{
		Model:     "m",
		MaxTokens: 100,
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Weather?"))},
		Tools:     []anthropic.ToolUnionParam{{OfTool: &anthropic.ToolParam{Name: tool}}},
	})
	if err != nil {
		return "", err
	}
	return message.Content[0].Text, nil
}

func geminiGenerate(ctx context.Context, client *http.Client, url, tool string) (string, error) {
	sdk, err := genai.NewClient(ctx, &genai.ClientConfig{
		Backend: genai.BackendGeminiAPI, APIKey: "test", HTTPClient: client,
		// This SDK retries only when asked to.
		HTTPOptions: genai.HTTPOptions{BaseURL: url, RetryOptions: &genai.HTTPRetryOptions{}},
	})
	if err != nil {
		return "", err
	}
	response, err := sdk.Models.GenerateContent(ctx, "m", genai.Text("Weather?"), &genai.GenerateContentConfig{
		Tools: []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: tool}}}},
	})
	if err != nil {
		return "", err
	}
	return response.Text(), nil
}
