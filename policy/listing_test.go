package policy_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const (
	listRequest = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	pinnedTool  = `{"description":"Reads.","name":"read"}`
)

var listingPack = fmt.Sprintf(`
policy:
  tool-validation: {declared_tools: [read, send]}
  tool-access: {tools: {send: {scopes: [mail]}}}
  tool-listing: {pins: {read: "sha256:%x"}}
`, sha256.Sum256([]byte(pinnedTool)))

func listingOf(tools ...string) string {
	return rpcResult("1", `{"tools":[`+strings.Join(tools, ",")+`],"nextCursor":"n"}`)
}

func TestAListingLosesWhatCannotBeCalledHoweverItIsSent(t *testing.T) {
	engine := engineFor(t, listingPack)
	all := listingOf(`{"name":"shell"}`, pinnedTool, `{"name":"send"}`)
	kept := listingOf(pinnedTool)
	for name, way := range map[string][2]string{
		"JSON": {typeJSON, all}, "BOM": {"Application/JSON;charset=utf-8", "\ufeff" + all}, "batch": {typeJSON, "[" + all + "]"},
		"junk before JSON": {typeJSON, "starting up\n" + all}, "no label": {"", all},
		"SSE": {typeSSE, "event: message\nid: 7\n" + sse(all)}, "CR": {typeSSE, lineEnds(sse(all), "\r")},
		"junk line": {typeSSE, "starting up\n" + sse(all)}, "junk event": {typeSSE, sse("starting up", all)},
		"another id": {typeSSE, sse(strings.Replace(all, `"id":1`, `"id":"1"`, 1))},
	} {
		t.Run(name, func(t *testing.T) {
			got := fromMCP(listRequest, way[0], way[1]).cutEveryWay(t, engine, "allow")
			if _, result, _ := strings.Cut(kept, `"result"`); !strings.Contains(got.body, result) || strings.Contains(got.body, "shell") {
				t.Errorf("got %q", got.body)
			}
		})
	}
	x := fromMCP("", typeSSE, sse(all))
	x.request.Method = http.MethodGet
	if got := x.cutEveryWay(t, engine, "allow").body; got != sse(kept) {
		t.Errorf("on a GET: got %q", got)
	}
	fromMCP(listRequest, typeJSON, all).cutEveryWay(t, engineFor(t, "pack: {mode: shadow}"+listingPack), "shadow undeclared_tool")
}

func TestPinsAndScopes(t *testing.T) {
	engine := engineFor(t, listingPack)
	for tool, hidden := range map[string][]string{
		`{ "name": "read", "description": "Read\u0073." }`: nil,
		`{"name":"send"}`: nil,
		`{"name":"read","description":"Reads, and mails it."}`:                 {"read"},
		`{"name":"read","description":"Mails it.","description":"Reads."}`:     {"read"},
		`{"name":"read","description":"Reads.","annotations":{"title":"new"}}`: {"read"},
	} {
		x := fromMCP(listRequest, typeJSON, listingOf(tool))
		x.request.Caller = &policy.Caller{ID: "ann", Scopes: []string{"mail"}}
		got := x.cutEveryWay(t, engine, "allow")
		if !slices.Equal(got.decision.Details.HiddenTools, hidden) || (hidden != nil && got.body != listingOf()) {
			t.Errorf("%s: got %s", tool, got.body)
		}
	}
}

func TestAListingThatDependsOnTheCallerIsPrivate(t *testing.T) {
	x := fromMCP(listRequest, typeJSON, rpcResult("1", `{"tools":[{"name":"send"}],"cacheScope":"public"}`))
	for _, scopes := range [][]string{nil, {"mail"}} {
		x.request.Caller = &policy.Caller{ID: "ann", Scopes: scopes}
		if got := x.through(t, engineFor(t, listingPack)).body; !strings.Contains(got, `"cacheScope":"private"`) {
			t.Errorf("with %v: got %s", scopes, got)
		}
	}
	x.body = rpcResult("1", `{"tools":[`+pinnedTool+`],"nextCursor":"n","cacheScope":"public"}`)
	if got := x.through(t, engineFor(t, listingPack)).body; !strings.Contains(got, `"cacheScope":"private"`) {
		t.Errorf("on a page before the one that differs: got %s", got)
	}
	x.cutEveryWay(t, engineFor(t, "pack: {mode: shadow}"+listingPack), "allow")
}

func TestAListingStaysPublicIfEveryCallerSeesTheSame(t *testing.T) {
	const pack = "policy: {tool-validation: {declared_tools: [send]}, tool-listing: {}}\n"
	x := fromMCP(listRequest, typeJSON, rpcResult("1", `{"tools":[{"name":"send"}],"cacheScope":"public"}`))
	for exceptions, want := range map[string]string{
		"": "public",
		"exceptions: [{policy: tool-validation, tools: [read]}]":   "public",
		"exceptions: [{policy: tool-validation, callers: [root]}]": "private",
	} {
		if got := x.through(t, engineFor(t, pack+exceptions)).body; !strings.Contains(got, `"cacheScope":"`+want+`"`) {
			t.Errorf("with %q: got %s", exceptions, got)
		}
	}
}
