package policy_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const itemsPack = `
policy:
  resource-validation:
    declared_resources: ["file:///docs/*", "db://orders/1", "odd://a/../b"]
    denied_resources:
      - {uri: "file:///docs/secret/*", message: Ask Ann.}
      - {uri: "*.bak", mode: shadow}
  prompt-validation:
    declared_prompts: [review_*]
    denied_prompts: [review_salary]
`

func rpcRequest(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
}

func readRequest(uri string) string {
	return rpcRequest("resources/read", fmt.Sprintf(`{"uri":%q}`, uri))
}

func toServer(t *testing.T, engine *policy.Engine, body string) policy.Decision {
	t.Helper()
	return engine.Check(t.Context(), policy.Request{Method: http.MethodPost, Path: "/mcp", Body: []byte(body)})
}

func TestEveryRequestThatNamesAResourceOrAPromptIsJudged(t *testing.T) {
	engine := engineFor(t, itemsPack)
	silent := engineFor(t, "policy: {tool-validation: {declared_tools: [a]}}")
	listen := func(uris string) string {
		return rpcRequest("subscriptions/listen", `{"notifications":{"resourceSubscriptions":`+uris+`}}`)
	}
	complete := func(ref string) string { return rpcRequest("completion/complete", `{"ref":`+ref+`}`) }
	for want, bodies := range map[string][]string{
		"allow": {
			readRequest("file:///docs/a.md"), readRequest("odd://a/../b"), rpcRequest("prompts/get", `{"name":"review_code"}`),
			listen(`["db://orders/1"]`), listen("null"), listen("[]"), rpcRequest("resources/unsubscribe", `{"uri":"db://x"}`),
			complete(`{"type":"ref/resource","uri":"db://orders/{id}","name":"Orders"}`), complete(`{"type":"ref/prompt","name":"review_a","uri":""}`),
		},
		"undeclared_resource": {
			readRequest("file:///etc/passwd"), readRequest("file:///docs/../etc/passwd"), readRequest("file:///etc/a.bak"), readRequest("db://orders/{id}"),
			readRequest("file:///docs/" + strings.Repeat("a", 64<<10)),
			rpcRequest("resources/read", `{}`), rpcRequest("resources/read", `["db://orders/1"]`), rpcRequest("resources/read", `{"uri":["db://orders/1"]}`),
			rpcRequest("resources/read", `{"uri":"db://orders/1","URI":"db://x"}`), rpcRequest("resources/subscribe", `{"uri":"db://x"}`),
			listen(`["db://orders/1","db://x"]`), listen(`"db://x"`), complete(`{"type":"ref/resource","uri":"db://users/{id}"}`),
			complete(`{"uri":"db://x"}`), `{"method":" Resources/Read","params":{"uri":"db://x"}}`,
			"[" + readRequest("db://orders/1") + "," + readRequest("db://x") + "]",
		},
		"denied_resource":        {readRequest("file:///docs/%53ecret/a"), complete(`{"type":"ref/resource","uri":"file:///docs/secret/{name}"}`)},
		"shadow denied_resource": {readRequest("file:///docs/a.bak")},
		"undeclared_prompt":      {rpcRequest("prompts/get", `{"name":"other"}`), rpcRequest("prompts/get", `{}`), complete(`{"type":"ref/prompt","name":"other"}`)},
		"denied_prompt":          {rpcRequest("prompts/get", `{"name":"review_salary"}`)},
	} {
		for _, body := range bodies {
			if got := outcome(toServer(t, engine, body)); got != want {
				t.Errorf("%s: got %s, want %s", body, got, want)
			}
			expect(t, toServer(t, silent, body), "allow")
		}
	}
}

func TestARefusedReadIsAJSONRPCErrorThatKeepsSecrets(t *testing.T) {
	engine := engineFor(t, itemsPack)
	d := toServer(t, engine, readRequest("file://ann:hunter2@host/docs/secret/a?key=hunter2"))
	isReadable := strings.Contains(d.Reply.Body, `"id":1,"error":`) && strings.Contains(d.Reply.Body, "is denied. Ask Ann.")
	if d.Reply.Status != http.StatusOK || !isReadable || !strings.HasSuffix(d.Findings[0].Rule, ":6") {
		t.Errorf("got %+v, %+v", d.Reply, d.Findings)
	}
	if strings.Contains(fmt.Sprint(d.Findings, d.Details), "hunter2") {
		t.Errorf("the decision has the secret: %+v", d)
	}
	notification := toServer(t, engine, `{"jsonrpc":"2.0","method":"resources/read","params":{"uri":"db://x"}}`)
	if notification.Reply.Status != http.StatusForbidden {
		t.Errorf("a notification gets %d", notification.Reply.Status)
	}
}

func TestHeadersCannotNameAnotherResource(t *testing.T) {
	engine := engineFor(t, itemsPack)
	for _, c := range []struct{ name, body, want string }{
		{"db://orders/1", readRequest("db://orders/1"), "allow"},
		{"db://x", readRequest("db://orders/1"), "ambiguous_body"},
		{"db://x", strings.Replace(readRequest("db://orders/1"), "read", "READ", 1), "ambiguous_body"},
		{"db://x", "", "undeclared_resource"},
	} {
		header := http.Header{"Mcp-Method": {"resources/read"}, "Mcp-Name": {c.name}}
		expect(t, engine.Check(t.Context(), policy.Request{Method: http.MethodPost, Path: "/mcp", Header: header, Body: []byte(c.body)}), c.want)
	}
}

func TestDenialsAloneStillRefuseAnUnclearURI(t *testing.T) {
	const pack = `policy: {resource-validation: {allow_undeclared: true, denied_resources: [{uri: "file:///etc/*", mode: %s}]}}`
	engine := engineFor(t, fmt.Sprintf(pack, "enforce"))
	expect(t, toServer(t, engine, readRequest("db://x")), "allow")
	expect(t, toServer(t, engine, rpcRequest("prompts/get", `{"name":"any"}`)), "allow")
	expect(t, toServer(t, engine, readRequest("file:///a/../etc/passwd")), "undeclared_resource")
	expect(t, toServer(t, engineFor(t, fmt.Sprintf(pack, "shadow")), readRequest("file:///a/../etc/passwd")), "shadow undeclared_resource")
}

func TestListingsOfResourcesAndPromptsAreFiltered(t *testing.T) {
	engine := engineFor(t, itemsPack)
	for _, c := range []struct{ method, key, kept, hidden, code string }{
		{"resources/list", "resources", `{"uri":"file:///docs/a", "size":1.0}`, `{"uri":"db://x"},{"uri":"file:///docs/secret/a"},{}`, "undeclared_resource"},
		{
			"resources/templates/list", "resourceTemplates", `{"uriTemplate":"file:///{+path}"},{"uriTemplate":"db://orders/{id}"}`,
			`{"uriTemplate":"file:///docs/secret{/name}"},{"uriTemplate":"db://users/{id}"}`, "denied_resource",
		},
		{"prompts/list", "prompts", `{"name":"review_code"}`, `{"name":"other"},{"name":"review_salary"}`, "undeclared_prompt"},
	} {
		page := func(entries, scope string) string {
			return rpcResult("1", fmt.Sprintf(`{%q:[%s],"nextCursor":"n","cacheScope":%q}`, c.key, entries, scope))
		}
		request := rpcRequest(c.method, "{}")
		all := page(c.hidden+","+c.kept, "public")
		want := page(c.kept, "private")
		resumed := fromMCP("", typeSSE, sse(all))
		resumed.request.Method = http.MethodGet
		for _, x := range []exchange{fromMCP(request, typeJSON, all), fromMCP(request, typeSSE, sse(all)), resumed} {
			if got := x.cutEveryWay(t, engine, "allow").body; got != want && got != sse(want) {
				t.Errorf("%s: got %s", c.method, got)
			}
		}
		clean := fromMCP(request, typeJSON, page(c.kept, "public"))
		if got := clean.through(t, engine).body; got != page(c.kept, "public") {
			t.Errorf("with nothing to hide: got %s", got)
		}
		byCaller := engineFor(t, itemsPack+"exceptions: [{policy: resource-validation, callers: [root]}]")
		if got := clean.through(t, byCaller).body; got != want {
			t.Errorf("where callers differ: got %s", got)
		}
		fromMCP(request, typeJSON, all).cutEveryWay(t, engineFor(t, "pack: {mode: shadow}"+itemsPack), "shadow "+c.code)
		twice := rpcResult("1", fmt.Sprintf(`{%q:[],%[1]q:[%s]}`, c.key, c.hidden))
		expect(t, fromMCP(request, typeJSON, twice).through(t, engine).decision, "unreadable_response")
	}
}

func TestEachKindOfListingHasItsOwnMode(t *testing.T) {
	const names = "  tool-validation: {declared_tools: [read]}\n"
	tools := listingOf(`{"name":"shell"}`)
	for _, pack := range []string{itemsPack + names, itemsPack + names + "  tool-listing: {mode: shadow}\n"} {
		if got := fromMCP(listRequest, typeJSON, tools).through(t, engineFor(t, pack)).body; got != tools {
			t.Errorf("tools are hidden unasked: %s", got)
		}
	}
	prompts := fromMCP(rpcRequest("prompts/list", "{}"), typeJSON, rpcResult("1", `{"prompts":[{"name":"a"}]}`))
	for block, want := range map[string][]string{"": nil, "prompt-validation: {mode: shadow}": nil, "prompt-validation: {}": {"prompt:a"}} {
		got := prompts.through(t, engineFor(t, "policy: {tool-listing: {}, "+block+"}"))
		if !slices.Equal(got.decision.Details.HiddenTools, want) {
			t.Errorf("with %q: got %s", block, got.body)
		}
	}
}

func TestAPatternOfResourcesThatCannotMatchIsAnError(t *testing.T) {
	for block, want := range map[string]string{
		`resource-validation: {declared_resources: ["db://{id}"]}}`:                          "put * in place",
		`resource-validation: {denied_resources: ["^file:///a.*$"]}}`:                        "only * is special",
		`resource-validation: {denied_resources: ["file:///**/key"]}}`:                       "slashes too",
		`resource-validation: {denied_resources: ["file:///a/../*"]}}`:                       "plain URI",
		`resource-validation: {denied_resources: [.env]}}`:                                   "no scheme",
		`prompt-validation: {denied_prompts: ["a|b"]}}`:                                      "no prompt",
		`prompt-validation: {}}` + "\nexceptions: [{policy: prompt-validation, tools: [a]}]": "judges no tools",
	} {
		_, err := policy.Load(filepath.Join(writeFiles(t, "pack.yaml", "policy: {"+block), "pack.yaml"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", block, err)
		}
	}
}
