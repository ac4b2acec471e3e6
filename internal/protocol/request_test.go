package protocol_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/testutil/requesttest"
	"toolgate.example/toolgate/internal/tool"
)

// readRequest returns a request that is valid until the test ends.
func readRequest(t *testing.T, path, body string, headers ...string) *protocol.Request {
	t.Helper()
	reader := protocol.NewReader()
	t.Cleanup(reader.Release)
	request, err := reader.Read(requesttest.Source(path, body, headers...))
	if err != nil {
		t.Fatal(err)
	}
	return request
}

func TestACallerIsRecognised(t *testing.T) {
	for want, paths := range map[string]string{
		"openai":    "/ /v1/responses /v1beta/openai/chat/completions /v1/threads/t/messages",
		"anthropic": "/v1/messages /v1/messages/batches /v1/publishers/anthropic/models/m:rawPredict",
		"gemini":    "/v1/models/m:generateContent /v1beta/interactions",
		"bedrock":   "/model/m:0/converse",
		"ollama":    "/api/chat",
		"cohere":    "/v2/chat",
		"mcp":       "/mcp/",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := readRequest(t, path, "").Client.API; got != want {
				t.Errorf("%s: got %v, want %v", path, got, want)
			}
		}
	}
	if got := readRequest(t, "/messages", "", "Mcp-Session-Id: s").Client.API; got != "mcp" {
		t.Errorf("with an MCP header: got %v", got)
	}
}

func TestPathsThatStoreTools(t *testing.T) {
	for want, paths := range map[bool]string{
		true:  "/v1/assistants /v1/assistants/a /v1/agents/sessions /v1beta/cachedContents /v1/realtime/client_secrets",
		false: "/ /v1/responses /agents/completions /sessions/messages /agents/chat /agents/a/b",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := readRequest(t, path, "{}").StoresTools; got != want {
				t.Errorf("%s: got %v", path, got)
			}
		}
	}
}

func TestNamesOutliveTheBody(t *testing.T) {
	reader := protocol.NewReader()
	source := requesttest.Source("/", `{"mcp_servers":[{"name":"s","url":"u"}],"name":"b","arguments":{},
		"tools":[{"name":"a"},{"name":"a"},{"type":"bash_20250124","name":"run"}]}`)
	request, _ := reader.Read(source)
	names := request.Names()
	otherNames := request.Tools[3].OtherNames
	aliases := request.Client.Aliases
	reader.Release()
	clear(source.Body)

	const want = "[mcp:u a builtin:bash b] [bash_20250124 bash run] map[run:[builtin:bash]]"
	if got := fmt.Sprint(names, otherNames, aliases); got != want {
		t.Errorf("got %q", got)
	}
}

func TestResetForgetsTheLastBody(t *testing.T) {
	reader := protocol.Grammar.NewReader()
	if _, err := reader.Read(requesttest.Source("/", `{"mcp_servers":[{"name":"s","url":"u"}],"name":"b","arguments":{}}`)); err != nil {
		t.Fatal(err)
	}
	reader.Reset()
	second, err := reader.Read(requesttest.Source("/", `{"tools":[{"type":"mcp_toolset","mcp_server_name":"s"}]}`))
	if err != nil || strings.Join(second.Names(), " ") != "stored:agent" {
		t.Errorf("got %+v, %v; want the first body's server forgotten", second, err)
	}
}

func TestSchemasGoByTheOfferedNames(t *testing.T) {
	request := readRequest(t, "/", `{"tools":[
		{"type":"namespace","name":"mcp__files","tools":[{"name":"read","parameters":{"n":0}},{"name":"write","parameters":{"n":1}}]},
		{"type":"namespace","name":"crm","tools":[{"name":"read","parameters":{"n":2}}]},
		{"type":"function","function":{"name":"a","parameters":{"n":3}}},
		{"name":"b","input_schema":{"n":4}},
		{"functionDeclarations":[{"name":"c","parametersJsonSchema":{"n":5}}]},
		{"toolSpec":{"name":"d","inputSchema":{"json":{"n":6}}}},
		{"type":"bash_20250124","name":"bash"}]}`)
	const want = `{"n":0} {"n":1} {"n":2} {"n":3} {"n":4} {"n":5} {"n":6} `
	if got := strings.Join(protocol.InputSchemas(request.Tools), " "); got != want {
		t.Errorf("got %s", got)
	}
	definitions, err := protocol.Definitions(request.Tools[0].Entry)
	if err != nil || len(definitions) != 2 || definitions[1].Name != "mcp__files__write" {
		t.Errorf("got %+v, %v", definitions, err)
	}
}

// namespaces offers some servers, each with some tools that are named by a format.
func namespaces(servers, tools int, format string) string {
	var entries []string
	for server := range servers {
		var members []string
		for member := range tools {
			members = append(members, `{"name":"`+fmt.Sprintf(format, server, member)+`"}`)
		}
		entries = append(entries, fmt.Sprintf(`{"type":"namespace","name":"mcp__a_long_server_name_%d","tools":[%s]}`, server, strings.Join(members, ",")))
	}
	return `{"tools":[` + strings.Join(entries, ",") + `]}`
}

func TestATicketHoldsEachNamespaceOnce(t *testing.T) {
	request := readRequest(t, "/", namespaces(8, 100, "tool_%d_%03d"))
	text, err := json.Marshal(request.Client.Aliases)
	const bytesPerTool = len(`"tool_0_000",`) + 1
	if err != nil || len(request.Client.Aliases) != 800 || len(text) > 800*bytesPerTool {
		t.Errorf("%d aliases take %d bytes: %v", len(request.Client.Aliases), len(text), err)
	}
}

func TestAliasesAreBounded(t *testing.T) {
	for _, c := range []struct {
		body    string
		refused bool
	}{
		{namespaces(64, 63, strings.Repeat("x", 58)+"_%02d_%02d"), false},
		{namespaces(64, 63, strings.Repeat("x", 64)+"_%02d_%02d"), true},
		{namespaces(256, 1, "search_%[2]d"), false},
		{namespaces(257, 1, "search_%[2]d"), true},
	} {
		err := readRequest(t, "/", c.body).AliasErr
		if refused := tool.CodeOf(err) == tooLarge; refused != c.refused {
			t.Errorf("%.150s: %v", c.body, err)
		}
	}
}

func TestAliasesSurviveATicket(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		var letters string
		for range 1 + random.IntN(3) {
			letters += []string{"a", "b", "__", `"`}[random.IntN(4)]
		}
		return letters
	}
	for range 500 {
		sent := wire.Aliases{}
		for range 1 + random.IntN(8) {
			called := word()
			sent[called] = append(sent[called], []string{word(), word() + called, called}[random.IntN(3)])
		}
		var got wire.Aliases
		text, _ := json.Marshal(sent)
		if err := json.Unmarshal(text, &got); err != nil {
			t.Fatal(err)
		}
		for called := range sent {
			slices.Sort(sent[called])
			slices.Sort(got[called])
		}
		if !reflect.DeepEqual(got, sent) {
			t.Fatalf("sent %q, got %q", sent, got)
		}
	}
}
