package e2e_test

import (
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	ticketPack = `
routes: [{path: "/tools/{tool}", api: rest}]
policy:
  redaction: {patterns: {ticket: 'TCK-\d{8}'}}
`
	ticket     = "TCK-11112222"
	ticketMark = "[redacted:ticket:1]"
)

// inHalves sends a body in two chunks, which part in the middle of the ticket.
func inHalves(w http.ResponseWriter, body string) {
	middle := strings.Index(body, "TCK-") + len(ticket)/2
	_, _ = io.WriteString(w, body[:middle])
	_ = http.NewResponseController(w).Flush()
	_, _ = io.WriteString(w, body[middle:])
}

func TestResultsAreRedactedOnRoutes(t *testing.T) {
	answers := map[string]struct {
		status            int
		contentType, body string
	}{
		"json":  {http.StatusOK, "application/json", `{"a": "` + ticket + `"}`},
		"text":  {http.StatusOK, "text/plain", "see " + ticket + "\n"},
		"gzip":  {http.StatusOK, "text/plain", "see " + ticket + "\n"},
		"sized": {http.StatusOK, "text/plain", "see " + ticket + "\n"},
		"error": {http.StatusInternalServerError, "text/html", "<p>" + ticket + "</p>"},
		"sse":   {http.StatusOK, "text/event-stream", "data: one\n\nid: 2\ndata: " + ticket + "\n\n"},
		"lines": {http.StatusOK, "application/x-ndjson", "{}\n[\"" + ticket + "\"]\n"},
	}
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/tools/")
		answer := answers[name]
		w.Header().Set("Content-Type", answer.contentType)
		switch name {
		case "gzip":
			w.Header().Set("Content-Encoding", "gzip")
			packed := gzip.NewWriter(w)
			_, _ = io.WriteString(packed, answer.body)
			_ = packed.Close()
		case "sized":
			_, _ = io.WriteString(w, answer.body)
		default:
			w.WriteHeader(answer.status)
			inHalves(w, answer.body)
		}
	})
	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		gate := way.Start(t, harness.Serve{Pack: harness.WritePack(t, ticketPack)}, handler)
		for name, answer := range answers {
			got := gate.Proxy.Send(t, harness.Request{Method: http.MethodPost, Path: "/tools/" + name, Body: "{}"})
			want := strings.ReplaceAll(answer.body, ticket, ticketMark)
			if got.Status != answer.status || got.Body != want || got.Header.Get("Content-Encoding") != "" {
				t.Errorf("%s: got %d %q with %v", name, got.Status, got.Body, got.Header)
			}
		}
		harness.Eventually(t, "the log lists the edits", func() bool { return strings.Count(gate.Toolgate.Stdout(), `"edits"`) == len(answers) })
		if strings.Contains(gate.Toolgate.Stdout()+gate.Toolgate.Stderr(), ticket) {
			t.Error("the log has the value")
		}
	})
}

type ticketResult struct {
	Ticket string `json:"ticket"`
}

func TestResultsAreRedactedOnMCP(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "tickets", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "get"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, ticketResult, error) {
		return nil, ticketResult{ticket}, nil
	})
	handlers := http.NewServeMux()
	serve := func(*http.Request) *mcp.Server { return server }
	handlers.Handle("/events/mcp", mcp.NewStreamableHTTPHandler(serve, &mcp.StreamableHTTPOptions{DisableLocalhostProtection: true}))
	handlers.Handle("/json/mcp", mcp.NewStreamableHTTPHandler(serve, &mcp.StreamableHTTPOptions{DisableLocalhostProtection: true, JSONResponse: true}))
	handlers.Handle("/sse", mcp.NewSSEHandler(serve, nil))
	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		gate := way.Start(t, harness.Serve{Pack: harness.WritePack(t, ticketPack)}, handlers)
		for _, transport := range []mcp.Transport{
			&mcp.StreamableClientTransport{Endpoint: gate.Proxy.URL() + "/events/mcp"},
			&mcp.StreamableClientTransport{Endpoint: gate.Proxy.URL() + "/json/mcp"},
			&mcp.SSEClientTransport{Endpoint: gate.Proxy.URL() + "/sse"},
		} {
			ctx := withinAMinute(t)
			session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, nil).Connect(ctx, transport, nil)
			if err != nil {
				t.Fatalf("%+v: %v", transport, err)
			}
			wantTicketTwice(t, stdioResult(ctx, t, session, mcp.CallToolParams{Name: "get"}))
			session.Close()
		}
	})
}

// wantTicketTwice expects the placeholder in a result's text and in its structured content.
func wantTicketTwice(t *testing.T, result string) {
	t.Helper()
	if strings.Count(result, ticketMark) != 2 || strings.Contains(result, ticket) {
		t.Errorf("the client got %s", result)
	}
}

func TestResultsAreRedactedOnStdio(t *testing.T) {
	folder := harness.WriteFiles(t, map[string]string{"notes.txt": "see " + ticket + "\n"})
	for name, client := range stdioClients {
		t.Run(name, func(t *testing.T) {
			plan := newStdioPlan(t, harness.Filesystem(t, folder), "--pack", harness.WritePack(t, ticketPack))
			plan.Root = "file://" + folder
			plan.Calls = []mcp.CallToolParams{{Name: "read_text_file", Arguments: map[string]string{"path": filepath.Join(folder, "notes.txt")}}}
			wantTicketTwice(t, client(t, plan)[1])
		})
	}
}

func TestAResultTooLargeToRedact(t *testing.T) {
	body := ticket + strings.Repeat(" word", 60_000)
	handler := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { inHalves(w, body) })
	call := harness.Request{Method: http.MethodPost, Path: "/tools/get", Body: "{}"}
	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		send := func(pack string) harness.Response {
			serve := harness.Serve{Pack: harness.WritePack(t, pack), Flags: []string{"--max-body", "65536"}}
			return way.Start(t, serve, handler).Proxy.Send(t, call)
		}
		if got := send(ticketPack); got.Status != http.StatusBadGateway || strings.Contains(got.Body, ticket) {
			t.Errorf("under block: %d %.200s", got.Status, got.Body)
		}
		if got := send(strings.Replace(ticketPack, "{patterns", "{where_no_edit: report, patterns", 1)); got.Body != body {
			t.Errorf("under report: %d %.200s", got.Status, got.Body)
		}
	})
}
