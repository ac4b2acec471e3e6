package e2e_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	ollama "github.com/ollama/ollama/api"
)

func (a modelAnswer) ollama() (v vendorAnswer) {
	const (
		line = `{"model":"m","created_at":"2025-01-01T00:00:00Z","message":{"role":"assistant","content":%q,"tool_calls":[%s]},"done":%s}`
		done = `true,"done_reason":"stop"`
	)
	var calls []string
	if a.text != "" {
		v.add("", line, a.text, "", "false")
	}
	for i, arguments := range a.calls {
		calls = append(calls, fmt.Sprintf(`{"function":{"index":%d,"name":%q,"arguments":%s}}`, i, declared, arguments))
		v.add("", line, "", calls[i], "false")
	}
	v.add("", line, "", "", done)
	v.whole = fmt.Sprintf(line, a.text, strings.Join(calls, ","), done)
	return v
}

func sendLines(w http.ResponseWriter, events []vendorEvent) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	for _, event := range events {
		_, _ = fmt.Fprintln(w, event.data)
		_ = http.NewResponseController(w).Flush()
	}
}

func ollamaTurn(ctx context.Context, address, prompt string, streamed bool) (got modelTurn, err error) {
	base, err := url.Parse(address)
	if err != nil {
		return got, err
	}
	request := &ollama.ChatRequest{
		Model: "m", Messages: []ollama.Message{{Role: "user", Content: prompt}},
		Tools: ollama.Tools{{Type: "function", Function: ollama.ToolFunction{Name: declared}}},
	}
	if !streamed { // This API streams unless it is told not to.
		request.Stream = new(false)
	}
	err = ollama.NewClient(base, http.DefaultClient).Chat(ctx, request, func(response ollama.ChatResponse) error {
		got.Text += response.Message.Content
		got.Stop = response.DoneReason
		for _, call := range response.Message.ToolCalls {
			got.Calls = append(got.Calls, call.Function.Arguments.String())
		}
		return nil
	})
	return got, err
}
