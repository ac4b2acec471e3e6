package e2e_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"toolgate.example/toolgate/e2e/harness"
)

// A sessionPlan says which tools an MCP client calls, in one session.
type sessionPlan struct {
	transport string // sse or http
	url       string
	issuer    string // if set, the client can sign in
	tools     []string
}

// A sessionClient returns a line for each call: the result as JSON, or "error: "
// and why. If the session fails, the last line is "ended: " and why.
type sessionClient func(*testing.T, sessionPlan) []string

var sessionClients = map[string]sessionClient{
	"Go":           goSession,
	"Python":       pythonSession,
	"TypeScript 1": typeScriptSession("1"),
	"TypeScript 2": typeScriptSession("2"),
}

func (p sessionPlan) run(t *testing.T, program []string) []string {
	t.Helper()
	output := command{Args: slices.Concat(program, []string{p.transport, p.url, p.issuer}, p.tools)}.Run(t, 0)
	return strings.Split(strings.TrimSpace(output), "\n")
}

func pythonSession(t *testing.T, plan sessionPlan) []string {
	t.Helper()
	return plan.run(t, []string{harness.Python(t), harness.Path("e2e", "python", "mcp_session.py")})
}

func typeScriptSession(major string) sessionClient {
	return func(t *testing.T, plan sessionPlan) []string {
		t.Helper()
		return plan.run(t, harness.Node(t, "mcp_session.mjs", major))
	}
}

func goSession(t *testing.T, plan sessionPlan) []string {
	t.Helper()
	var transport mcp.Transport = &mcp.SSEClientTransport{Endpoint: plan.url}
	if plan.transport == "http" {
		transport = &mcp.StreamableClientTransport{Endpoint: plan.url, OAuthHandler: goSignIn(t)}
	}
	ctx := withinAMinute(t)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return []string{"ended: " + err.Error()}
	}
	defer session.Close()
	var lines []string
	for _, name := range plan.tools {
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: map[string]any{"message": "hello"}})
		if err != nil {
			lines = append(lines, "error: "+err.Error())
		} else {
			lines = append(lines, encode(t, result))
		}
	}
	return lines
}

// goSignIn is not told the issuer. It stands in for a browser, whose user agrees at once.
func goSignIn(t *testing.T) auth.OAuthHandler {
	t.Helper()
	visit := func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, args.URL, nil)
		if err != nil {
			return nil, err
		}
		response, err := http.DefaultTransport.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		back, err := response.Location()
		if err != nil {
			return nil, err
		}
		return &auth.AuthorizationResult{Code: back.Query().Get("code"), State: back.Query().Get("state")}, nil
	}
	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		PreregisteredClient:      &oauthex.ClientCredentials{ClientID: "e2e"},
		RedirectURL:              "http://127.0.0.1/back",
		AuthorizationCodeFetcher: visit,
	})
	if err != nil {
		t.Fatal(err)
	}
	return handler
}

// wantLines checks that each line has its mentions.
func wantLines(t *testing.T, lines []string, mentions ...[]string) {
	t.Helper()
	if len(lines) != len(mentions) {
		t.Fatalf("want %d lines, got %q", len(mentions), lines)
	}
	for i, line := range lines {
		harness.WantMentions(t, line, mentions[i]...)
	}
}

// callsReceived counts those of a tool that have reached the upstream.
func callsReceived(upstream *harness.Upstream, name string) int {
	count := 0
	for _, request := range upstream.Take() {
		if strings.Contains(request.Body, `"tools/call"`) && strings.Contains(request.Body, `"`+name+`"`) {
			count++
		}
	}
	return count
}
