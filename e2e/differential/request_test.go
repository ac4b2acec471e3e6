package differential_test

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
	"toolgate.example/toolgate/policy"
)

const requestPack = `
policy:
  tool-validation: {allow_undeclared: true, denied_tools: [forbidden, "mcp:forbidden"]}
  tool-security:
    rules: [{tools: [sql], fields: [query], pattern: forbidden}]
`

var ownBodies = []string{
	`{"model":"m","tools":[{"type":"function","function":{"name":"sql"}},{"type":"custom","custom":{"name":"docs"}}]}`,
	`{"functions":[{"name":"sql"}],"web_search_options":{}}`,
	`{"tools":[{"type":"namespace","name":"n","tools":[{"type":"function","name":"sql"}]},{"type":"mcp","server_url":"docs"}]}`,
	`{"input":[{"type":"additional_tools","tools":[{"type":"function","name":"sql"}]},{"type":"mcp_list_tools","tools":[{"name":"docs"}]}]}`,
	`{"tools":[{"name":"sql","input_schema":{}},{"type":"bash_20250124","name":"bash"}],"mcp_servers":[{"name":"d","url":"docs"}]}`,
	`{"messages":[{"content":[{"type":"tool_addition","tool":{"type":"tool_definition","definition":{"name":"sql"}}}]}]}`,
	`{"requests":[{"params":{"tools":[{"name":"sql"}]}}]}`,
	`{"tools":[{"functionDeclarations":[{"name":"sql"}]},{"function_declarations":[{"name":"docs"}],"googleSearch":{}}]}`,
	`{"toolConfig":{"tools":[{"toolSpec":{"name":"sql"}},{"cachePoint":{"type":"default"}}]}}`,
	`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"sql","arguments":{"query":"a","more":{"query":"b"}}}}`,
	`[{"jsonrpc":"2.0","id":1,"method":"prompts/get","params":{"name":"docs"}},` +
		`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"sql","arguments":{"query":"a"}}}]`,
	`{"name":"sql","arguments":{"query":"a"}}`,
}

func mutatedBody(r *rand.Rand, original *node) string {
	root := original.clone()
	for range 1 + r.IntN(3) {
		mutateJSON(r, root, "name", "query", "method", pick(r, "type", "url", "server_url", "googleSearch", "web_search_options"))
	}
	body := root.String()
	if r.IntN(10) > 0 {
		return body
	}
	second := original.poisoned(r).String()
	return pick(r, "\ufeff"+body, "\r\n\t "+body+"\n", body+second, body+"\n"+second, body+"\x00"+second, "["+body+","+second+"]")
}

func startDecoders(t *testing.T) map[string]func([]byte) any {
	t.Helper()
	return map[string]func([]byte) any{
		"Go":     decodeInGo,
		"Python": process[any](t, harness.Python(t), harness.Path("e2e", "python", "decode_bodies.py")),
		"Node":   process[any](t, harness.Program(t, "node"), "decode_bodies.js"),
	}
}

func TestNoDecoderSeesAToolThatWasNotJudged(t *testing.T) {
	t.Parallel()
	decoders := startDecoders(t)
	var own, vendors []*node
	for _, body := range ownBodies {
		own = append(own, parse(body))
	}
	for _, exchange := range recorded(t) {
		if len(exchange.Tools()) > 0 {
			vendors = append(vendors, parse(exchange.Request))
		}
	}
	if vendors == nil {
		vendors = own
	}
	engine := engineFor(t, requestPack)
	outcomes := map[policy.Code]int{}
	seen := map[string]int{}
	disagreements := 0
	for i := range uint64(*bodyCount) {
		r := rand.New(rand.NewPCG(*seed, i))
		body := []byte(mutatedBody(r, pick(r, pick(r, own, vendors, vendors)...)))
		d := engine.Check(t.Context(), policy.Request{Path: "/", Body: body})
		if !d.Allowed() {
			outcomes[d.Code]++
			continue
		}
		outcomes["allowed"]++
		for language, decode := range decoders {
			var s server
			for _, message := range at(decode(body)) {
				s.message(message)
			}
			seen[language] += len(s.offers) + len(s.calls)
			if missed := s.unjudged(&d); len(missed) > 0 {
				disagreements++
				if disagreements <= *shown {
					t.Errorf("body %d: %s sees %q in %.2000q", i, language, missed, body)
				}
			}
		}
	}
	t.Logf("%d disagreements; outcomes: %v; tools seen: %v", disagreements, outcomes, seen)
	for language := range decoders {
		if seen[language] < *bodyCount/10 {
			t.Errorf("%s saw only %d tools, which proves little", language, seen[language])
		}
	}
}

func (s *server) unjudged(d *policy.Decision) (missed []string) {
	for _, name := range s.offers {
		if !slices.Contains(d.Details.RequestedTools, name) {
			missed = append(missed, name)
		}
	}
	for _, seen := range s.calls {
		if !wasJudged(seen, d) {
			missed = append(missed, seen.Name+seen.Arguments)
		}
	}
	// A handler in Go folds the keys of its arguments too.
	for _, judged := range d.Calls {
		var arguments struct{ Query string }
		if json.Unmarshal(judged.Arguments, &arguments) == nil && judged.Name == "sql" && arguments.Query == forbidden {
			missed = append(missed, judged.Name+string(judged.Arguments))
		}
	}
	return missed
}
