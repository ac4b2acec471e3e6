package e2e_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

// A turn is one call that an MCP client makes, and the code that it must get.
type turn struct {
	toolCall
	Token         string `json:"token"`
	code, mention string
}

// An outcome is what a client made of a turn. python/mcp_calls.py prints these.
type outcome struct {
	Result    *mcp.CallToolResult
	Error     string
	Revision  string
	Status    int
	Challenge string
	Runs      harness.Runs
}

// conversation is what every client goes through, on one connection.
func (d *desk) conversation(t *testing.T) []turn {
	t.Helper()
	editor := d.token(t, "editor", sendScope)
	return []turn{
		{sample(t, "valid"), editor, "", ""},
		{sample(t, "bad-draft-id"), editor, "invalid_arguments", "draftId"},
		{sample(t, "extra-property"), editor, "invalid_arguments", "bcc"},
		{sample(t, "bad-address"), editor, "invalid_arguments", "recipients/0"},
		{sample(t, "valid"), d.token(t, "intern", "briefings:read"), "missing_scope", sendScope},
		{sample(t, "foreign-recipient"), editor, "recipient_not_allowed", "example.org"},
		{sample(t, "too-many-recipients"), editor, "condition_failed", "send_briefing"},
		{sample(t, "undeclared-tool"), editor, "undeclared_tool", "delete_draft"},
		{sample(t, "valid"), editor, "", ""},
		{sample(t, "valid"), forgedToken(t), "unauthenticated", ""},
	}
}

// wantOutcomes checks each turn, with wantDenial for those that a policy blocks.
func wantOutcomes(t *testing.T, turns []turn, outcomes []outcome, wantDenial func(*testing.T, turn, outcome)) {
	t.Helper()
	if len(outcomes) != len(turns) {
		t.Fatalf("got %d outcomes of %d calls", len(outcomes), len(turns))
	}
	runs := harness.Runs{"send_briefing": 0, "delete_draft": 0}
	for i, turn := range turns {
		got := outcomes[i]
		switch turn.code {
		case "":
			runs[turn.Name]++
			wantReceipt(t, got)
		case "unauthenticated":
			if got.Error == "" || got.Status != http.StatusUnauthorized || !strings.HasPrefix(got.Challenge, "Bearer") {
				t.Errorf("want an error from a 401 with a challenge, got %s", encode(t, got))
			}
		case "missing_scope":
			if got.Status != http.StatusForbidden {
				t.Errorf("want a 403, got %s", encode(t, got))
			}
			harness.WantMentions(t, got.Error, turn.code, turn.mention)
			harness.WantMentions(t, got.Challenge, `error="insufficient_scope"`, `scope="`+turn.mention+`"`)
		default:
			wantDenial(t, turn, got)
		}
		if !maps.Equal(got.Runs, runs) {
			t.Fatalf("after call %d the server counts %v, want %v", i+1, got.Runs, runs)
		}
	}
}

func wantReceipt(t *testing.T, got outcome) {
	t.Helper()
	const receipt = `{"acceptedRecipients":["editor@example.org"],"messageId":"msg_agentconf01","status":"accepted"}`
	if got.Result == nil || got.Result.IsError || encode(t, got.Result.StructuredContent) != receipt {
		t.Errorf("want the receipt, got %s", encode(t, got))
	}
}

// wantToolError checks what the model reads, what a program reads, and the log.
func (d *desk) wantToolError(t *testing.T, want turn, got outcome) {
	t.Helper()
	if got.Result == nil || !got.Result.IsError {
		t.Fatalf("want a tool error with %s, got %s", want.code, encode(t, got))
	}
	var summary harness.Decision
	decode(t, encode(t, got.Result.Meta["toolgate/decision"]), &summary)
	if summary.Verdict != "block" || summary.Code != want.code || d.Toolgate.Decision(summary.ID).Code != want.code {
		t.Errorf("want a block with %s, got %+v", want.code, summary)
	}
	harness.WantMentions(t, encode(t, got.Result.Content), want.code, want.mention, summary.ID)
}
