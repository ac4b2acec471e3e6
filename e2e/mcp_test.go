package e2e_test

import (
	"context"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

// bearer adds the current token to a client's requests, and keeps the answer
// to its last POST, which the SDK hides.
type bearer struct {
	mu        sync.Mutex
	token     string
	status    int
	challenge string
}

func (b *bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	b.locked(func() { r.Header.Set("Authorization", "Bearer "+b.token) })
	response, err := http.DefaultTransport.RoundTrip(r)
	if err == nil && r.Method == http.MethodPost {
		b.locked(func() {
			b.status = response.StatusCode
			b.challenge = response.Header.Get("Www-Authenticate")
		})
	}
	return response, err
}

func (b *bearer) locked(do func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	do()
}

// goClient plays the turns on one session of the official Go client.
func (d *desk) goClient(t *testing.T, turns []turn) []outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	auth := &bearer{token: turns[0].Token}
	transport := &mcp.StreamableClientTransport{Endpoint: d.Proxy.URL() + "/mcp", HTTPClient: &http.Client{Transport: auth}}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	if listing, err := session.ListTools(ctx, nil); err != nil || len(listing.Tools) != 2 {
		t.Fatalf("want both tools listed, got %+v, %v", listing, err)
	}

	var outcomes []outcome
	for _, turn := range turns {
		auth.locked(func() { auth.token = turn.Token })
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: turn.Name, Arguments: turn.Arguments})
		got := outcome{Result: result, Revision: session.InitializeResult().ProtocolVersion, Runs: d.server.Runs(t)}
		if err != nil {
			got.Error = err.Error()
		}
		auth.locked(func() {
			got.Status = auth.status
			got.Challenge = auth.challenge
		})
		outcomes = append(outcomes, got)
	}
	return outcomes
}

// pythonClient plays the turns on one session of the official Python client.
func (d *desk) pythonClient(t *testing.T, turns []turn) []outcome {
	t.Helper()
	script := harness.Path("e2e", "python", "mcp_calls.py")
	args := []string{harness.Python(t), script, d.Proxy.URL() + "/mcp", d.server.URL() + "/runs", encode(t, turns)}
	var outcomes []outcome
	decode(t, command{Args: args}.Run(t, 0), &outcomes)
	return outcomes
}

func TestGoMCPClient(t *testing.T) {
	t.Parallel()
	conversesThroughEnvoy(t, (*desk).goClient)
}

func TestPythonMCPClient(t *testing.T) {
	t.Parallel()
	conversesThroughEnvoy(t, (*desk).pythonClient)
}

// The server's flags decide which revision of MCP is spoken.
func conversesThroughEnvoy(t *testing.T, client func(*desk, *testing.T, []turn) []outcome) {
	for revision, flags := range map[string][]string{"2025-11-25": nil, "2026-07-28": {"-stateless"}} {
		t.Run(revision, func(t *testing.T) {
			d := openDesk(t, deskOptions{serverFlags: flags}).behindEnvoy(t)
			turns := d.conversation(t)
			outcomes := client(d, t, turns)
			wantOutcomes(t, turns, outcomes, d.wantToolError)
			if outcomes[0].Revision != revision {
				t.Errorf("the client spoke %s", outcomes[0].Revision)
			}
		})
	}
}
