package e2e_test

import (
	"encoding/json"
	"net"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/e2e/harness"
)

// behindLearnedPack learns a server's pack, and connects a client to the server through Envoy under that pack.
func behindLearnedPack(t *testing.T, address string, options *mcp.ClientOptions) (pack string, session *mcp.ClientSession) {
	t.Helper()
	pack = harness.Command{Args: []string{harness.Binary(t), "learn", "--mcp", "http://" + address + "/mcp"}}.Run(t, 0)
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, pack)})
	transport := &mcp.StreamableClientTransport{Endpoint: harness.StartEnvoy(t, toolgate.GRPC, address).URL() + "/mcp"}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e", Version: "1"}, options).Connect(withinAMinute(t), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return pack, session
}

func TestALearnedPackPassesWhatAPythonServerSendsAndAccepts(t *testing.T) {
	t.Parallel()
	address := harness.ReservedAddress(t)
	_, port, _ := net.SplitHostPort(address)
	server := harness.Command{Args: []string{harness.Python(t), harness.Path("e2e", "python", "loose_formats.py"), port}}.Start(t)
	server.Says("Uvicorn running", 1)
	_, session := behindLearnedPack(t, address, nil)

	const meeting = `{"meeting":{"starts":"2030-01-31 09:00","day":"2030-01-31T00:00:00","reminder":"08:45","length":"PT1.5S",` +
		`"id":"6f1c2a9e3b7d4c559a102e8f7d6b5c4a","link":"https://example.org/a|b c","seats":2}}`
	for _, c := range []struct {
		tool, arguments, want string
		isError               bool
	}{
		{"free_slots", `{}`, `{"result":["2030-01-31T09:00:00"]}`, false},
		{"book", meeting, `"08:45:00"`, false},
		{"book", strings.Replace(meeting, `"seats":2`, `"seats":[]`, 1), "invalid_arguments", true},
	} {
		result, err := session.CallTool(withinAMinute(t), &mcp.CallToolParams{Name: c.tool, Arguments: json.RawMessage(c.arguments)})
		if err != nil {
			t.Fatal(err)
		}
		text, _ := json.Marshal(result)
		if result.IsError != c.isError || !strings.Contains(string(text), c.want) {
			t.Errorf("%s: want %s, got %s", c.tool, c.want, text)
		}
	}
}

func TestLearnFindsTheToolsThatNeedACapableClient(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(harness.StartEverything(t, "streamableHttp"))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	pack, session := behindLearnedPack(t, server.Listener.Addr().String(), &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{
		RootsV2:     &mcp.RootCapabilities{},     //nolint:staticcheck // servers still list tools by it
		Sampling:    &mcp.SamplingCapabilities{}, //nolint:staticcheck // servers still list tools by it
		Elicitation: &mcp.ElicitationCapabilities{Form: &mcp.FormElicitationCapabilities{}, URL: &mcp.URLElicitationCapabilities{}},
	}})
	listing, err := session.ListTools(withinAMinute(t), nil)
	if err != nil {
		t.Fatal(err)
	}
	if len(listing.Tools) != 17 {
		t.Errorf("the client is shown %d tools, want 17", len(listing.Tools))
	}
	// Two more are only for a client that can run tasks.
	harness.WantMentions(t, pack, "- trigger-sampling-request-async", "- trigger-elicitation-request-async")
	if pins := regexp.MustCompile(`"sha256:\w+"`).FindAllString(pack, -1); len(pins) != 19 {
		t.Errorf("the pack has %d pins, want 19", len(pins))
	}
}
