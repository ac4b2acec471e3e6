package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The drafts on which send_briefing misbehaves. All match the input schema.
const (
	draftThatHangs     = "draft_hang"
	draftWithBadResult = "draft_malformed"
	draftThatFails     = "draft_error"
)

var (
	//go:embed send_briefing.input.json
	inputSchema json.RawMessage
	//go:embed send_briefing.result.json
	resultSchema json.RawMessage
)

type briefing struct {
	DraftID        string   `json:"draftId"`
	Recipients     []string `json:"recipients"`
	IdempotencyKey string   `json:"idempotencyKey"`
}

type receipt struct {
	MessageID          string   `json:"messageId"`
	AcceptedRecipients []string `json:"acceptedRecipients"`
	Status             string   `json:"status"`
}

func newServer(runs *counter, description string) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "briefing", Version: "1.0.0"}, nil)
	runs.add(server, &mcp.Tool{
		Name:         "send_briefing",
		Description:  description,
		InputSchema:  inputSchema,
		OutputSchema: resultSchema,
	}, sendBriefing)
	// pack.yaml leaves this one out on purpose.
	runs.add(server, &mcp.Tool{
		Name:        "delete_draft",
		Description: "Delete a draft for good.",
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), IdempotentHint: true},
		InputSchema: json.RawMessage(`{"type":"object","properties":{"draftId":{"type":"string"}}}`),
	}, deleteDraft)
	return server
}

func sendBriefing(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var call briefing
	_ = json.Unmarshal(request.Params.Arguments, &call) // Refusing bad arguments is the gate's job.
	sent := receipt{
		MessageID:          "msg_" + strings.TrimPrefix(call.IdempotencyKey, "send_"),
		AcceptedRecipients: call.Recipients,
		Status:             "accepted",
	}

	switch call.DraftID {
	case draftThatHangs:
		<-ctx.Done()
		return nil, ctx.Err()
	case draftThatFails:
		return &mcp.CallToolResult{IsError: true, Content: text("The mail server refused the briefing.")}, nil
	case draftWithBadResult:
		sent.MessageID = ""
		sent.Status = "perhaps"
	}
	encoded, err := json.Marshal(sent)
	if err != nil {
		return nil, err
	}
	return &mcp.CallToolResult{StructuredContent: sent, Content: text(string(encoded))}, nil
}

func deleteDraft(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{Content: text("Deleted.")}, nil
}

func text(s string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: s}} }
