package e2e_test

import (
	"context"
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

// A payServer is the official Go server with one tool, behind Envoy and toolgate.
type payServer struct {
	*harness.Gate
	runs atomic.Int32
}

// startPayServer lets the tool ask some questions before it runs. A stateless
// server has no sessions, and speaks 2026-07-28 to the clients that can.
func startPayServer(t *testing.T, policies string, stateless bool, questions int, edits ...harness.Edit) *payServer {
	t.Helper()
	p := &payServer{}
	server := mcp.NewServer(&mcp.Implementation{Name: "pay", Version: "1"}, nil)
	pay := func(_ context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if asked := call.Params.RequestState; len(asked) < questions {
			question := &mcp.ElicitParams{Message: "Are you sure?", RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{}}}
			return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{"sure": question}, RequestState: asked + "?"}, nil
		}
		p.runs.Add(1)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "paid"}}}, nil
	}
	server.AddTool(&mcp.Tool{Name: "pay", InputSchema: map[string]any{"type": "object"}}, pay)
	options := &mcp.StreamableHTTPOptions{Stateless: stateless, JSONResponse: questions%2 == 1}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)

	serve := shopServe(t)
	serve.Pack = harness.WritePack(t, "identity: {anonymous_state: true}\npolicy:\n"+policies)
	p.Gate = harness.StartGate(t, serve, handler, edits...)
	return p
}

func (p *payServer) url() string { return p.Proxy.URL() + "/mcp" }

// connect starts a session of the official Go client, which says yes to every question.
func (p *payServer) connect(t *testing.T) *mcp.ClientSession {
	t.Helper()
	accept := func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		return &mcp.ElicitResult{Action: "accept", Content: map[string]any{}}, nil
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, &mcp.ClientOptions{ElicitationHandler: accept})
	session, err := client.Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: p.url()}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// payCall makes new parameters each time, since the client writes into them.
func payCall() *mcp.CallToolParams {
	return &mcp.CallToolParams{Name: "pay", Arguments: map[string]any{}}
}

// wantAnswer makes the call, and checks its answer and the runs so far.
func (p *payServer) wantAnswer(t *testing.T, mention string, runs int32) {
	t.Helper()
	result, err := p.connect(t).CallTool(t.Context(), payCall())
	if err != nil {
		t.Fatal(err)
	}
	harness.WantMentions(t, encode(t, result), mention)
	if got := p.runs.Load(); got != runs {
		t.Fatalf("want %d runs, got %d", runs, got)
	}
}

func (p *payServer) awaitApproval(t *testing.T) (id string) {
	t.Helper()
	var pending struct{ Items []struct{ ID string } }
	harness.Eventually(t, "the approval", func() bool {
		decode(t, askAdmin(t, p.Toolgate, "approvals?state=pending", ""), &pending)
		return len(pending.Items) == 1
	})
	return pending.Items[0].ID
}

func TestOneApprovalCoversACallThatAsksQuestions(t *testing.T) {
	t.Parallel()
	const paid = "  approval: {tools: {pay: {}}}\n  tool-budget: {budgets: {pay: {max_calls: 1, per: 1h}}}\n"
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		for name, c := range map[string]struct {
			policies  string
			questions int // an odd number of them come as JSON, and an even number as events
			repeat    string
		}{
			"as JSON":    {paid, 3, "budget_exceeded"},
			"as events":  {paid, 4, "budget_exceeded"},
			"with a key": {paid + "  idempotency: {tools: {pay: {keep: 1h}}}\n", 3, "paid"},
		} {
			t.Run(name, func(t *testing.T) {
				p := startPayServer(t, c.policies, true, c.questions, edits...)
				p.wantAnswer(t, "approval_required", 0)
				askAdmin(t, p.Toolgate, "approvals/"+p.awaitApproval(t)+"/approve", "{}")
				p.wantAnswer(t, "paid", 1)
				p.wantAnswer(t, c.repeat, 1)
			})
		}
	})
}

func TestAnApprovedMCPCallNeedsNoExtProc(t *testing.T) {
	t.Parallel()
	p := startPayServer(t, "  approval: {tools: {pay: {}}}\n", true, 0, harness.NoExtProc)
	p.wantAnswer(t, "approval_required", 0)
	askAdmin(t, p.Toolgate, "approvals/"+p.awaitApproval(t)+"/approve", "{}")
	p.wantAnswer(t, "paid", 1)
}
