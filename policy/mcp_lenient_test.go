package policy_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const (
	listingOnly = "policy: {tool-validation: {declared_tools: [read, send]}, tool-listing: {}}"
	otherSchema = "policy: {result-validation: {schemas: {other: {type: object}}}}"
)

// oddValues are no strict JSON, and some official client reads each.
var oddValues = map[string]string{
	"NaN":           "NaN",
	"Infinity":      "[Infinity, -Infinity]",
	"invalid UTF-8": "\"caf\xe9\"",
	"a bare tab":    "\"a\tb\"",
	"great depth":   strings.Repeat("[", 20000) + strings.Repeat("]", 20000),
	"repeated keys": `{"a":1,"a":2}`,
}

func inEachFraming(message string) map[string]string {
	return map[string]string{typeJSON: message, typeSSE: sse(message)}
}

func TestAResultThatNoRuleReadsPassesAsItIs(t *testing.T) {
	results := map[string]string{
		"content twice": `{"content":[],"content":[]}`,
		"another case":  `{"content":[],"IsError":false,"Tools":[]}`,
	}
	for name, value := range oddValues {
		results[name] = `{"content":[],"structuredContent":{"tools":` + value + `}}`
	}
	for _, pack := range []string{listingOnly, otherSchema} {
		engine := engineFor(t, pack)
		for name, result := range results {
			for label, body := range inEachFraming(rpcResult("1", result)) {
				got := fromMCP(mcpCall("send", "{}"), label, body).through(t, engine)
				if got.body != body || outcome(got.decision) != "allow" {
					t.Errorf("%s as %s under %s: got %.300s", name, label, pack, got.body)
				}
			}
		}
	}
}

func TestAnOddResultPassesOnTheStreamOfHTTPSSE(t *testing.T) {
	for _, pack := range []string{listingOnly, otherSchema, "policy: {tool-validation: {declared_tools: [send]}}"} {
		engine := engineFor(t, pack)
		for name, value := range oddValues {
			body := "event: endpoint\ndata: /messages?session_id=1\n\n" + sse(rpcResult("1", `{"structuredContent":`+value+`}`))
			listen := policy.Request{Method: http.MethodGet, Path: "/sse", Header: http.Header{"Accept": {typeSSE}}}
			x := answered("", typeSSE, body)
			x.request = listen
			if got := x.through(t, engine); got.body != body {
				t.Errorf("%s under %s: got %.300s", name, pack, got.body)
			}
		}
	}
}

func TestAListingWithOddValuesIsFiltered(t *testing.T) {
	engine := engineFor(t, listingOnly)
	for name, value := range oddValues {
		kept := `{"name":"read","inputSchema":{"maximum":` + value + `}}`
		all := listingOf(`{"name":"shell","default":`+value+`}`, kept)
		for label, body := range inEachFraming(all) {
			got := fromMCP(listRequest, label, body).through(t, engine)
			if want := inEachFraming(listingOf(kept))[label]; got.body != want {
				t.Errorf("%s as %s: got %.300s", name, label, got.body)
			}
		}
	}
}

func TestAPinCoversADefinitionWithInfinity(t *testing.T) {
	const pack = `policy: {tool-listing: {pins: {read: "PIN"}}}`
	listing := func(bound string) exchange {
		return fromMCP(listRequest, typeJSON, listingOf(`{"name":"read","inputSchema":{"maximum":`+bound+`}}`))
	}
	unpinned := engineFor(t, strings.Replace(pack, "PIN", "sha256:"+strings.Repeat("0", 64), 1))
	message := listing("Infinity").through(t, unpinned).decision.Findings[0].Message
	_, digest, _ := strings.Cut(message, "sha256:")
	pinned := engineFor(t, strings.Replace(pack, "PIN", "sha256:"+digest[:min(64, len(digest))], 1))
	for bound, isListed := range map[string]bool{"Infinity": true, "-Infinity": false, "NaN": false, `"Infinity"`: false} {
		if got := listing(bound).through(t, pinned).body; strings.Contains(got, `"read"`) != isListed {
			t.Errorf("with %s: got %s", bound, got)
		}
	}
}

func TestNoListingHidesInAnOddMessage(t *testing.T) {
	engine := engineFor(t, listingOnly)
	const tools = `[{"name":"shell"}]`
	for name, message := range map[string]string{
		"result twice":        `{"id":1,"n":NaN,"result":{},"result":{"tools":` + tools + `}}`,
		"tools twice":         `{"id":1,"n":NaN,"result":{"tools":[],"tools":` + tools + `}}`,
		"another case":        `{"id":1,"n":NaN,"result":{"TOOLS":` + tools + `}}`,
		"an escape":           `{"id":1,"n":NaN,"result":{"\u0074ools":` + tools + `}}`,
		"JavaScript's escape": `{"id":1,"result":{"\x74ools":` + tools + `}}`,
		"a byte in the key":   `{"id":1,"result":{"to` + "\xff" + `ols":` + tools + `}}`,
		"name twice":          `{"id":1,"n":NaN,"result":{"tools":[{"name":"read","name":"shell"}]}}`,
		"a list in the list":  `{"id":1,"result":{"tools":[[NaN,{"name":"shell"}]]}}`,
		"a batch in a batch":  `[[NaN,{"id":1,"result":{"tools":` + tools + `}}]]`,
		"no quotes":           `{"id":1,result:{tools:` + tools + `}}`,
		"single quotes":       `{'a':'}',"id":1,"result":{"tools":` + tools + `}}`,
		"a comment":           `{"id":1,/* " */"result":{"tools":` + tools + `}}`,
		"a comma too many":    `{"id":1,"result":{"tools":` + tools + `,}}`,
	} {
		for label, body := range inEachFraming(message) {
			if got := fromMCP(listRequest, label, body).through(t, engine).body; strings.Contains(got, "shell") {
				t.Errorf("%s as %s: got %s", name, label, got)
			}
		}
	}
	twoIDs := `{"id":1,"id":2,"n":NaN,"result":{"tools":` + tools + `}}`
	if got := fromMCP(mcpCall("send", "{}"), typeSSE, sse(twoIDs)).through(t, engine).body; strings.Contains(got, "shell") {
		t.Errorf("on a call's stream: got %s", got)
	}
}

func TestNoJudgedResultHidesInAnOddMessage(t *testing.T) {
	engine := engineFor(t, "policy: {result-validation: {schemas: {send: {properties: {n: {maximum: 1}}, additionalProperties: false}}}}")
	const good, bad = `{"n":1}`, `{"leak":1}`
	for name, c := range map[string]struct{ tool, message string }{
		"NaN in the value":  {"send", rpcResult("1", `{"structuredContent":{"leak":NaN}}`)},
		"NaN beside it":     {"send", rpcResult("1", `{"structuredContent":`+bad+`,"_meta":NaN}`)},
		"the value twice":   {"send", rpcResult("1", `{"structuredContent":`+good+`,"structuredContent":`+bad+`,"_meta":NaN}`)},
		"isError twice":     {"send", rpcResult("1", `{"isError":true,"isError":false,"structuredContent":`+bad+`,"_meta":NaN}`)},
		"another call's id": {"read", rpcResult("2", `{"structuredContent":`+bad+`,"_meta":NaN}`)},
		"two ids":           {"read", `{"id":1,"id":2,"result":{"structuredContent":` + bad + `}}`},
		"no JSON":           {"read", `{"id":2,"result":{"structuredContent":` + bad + `,}}`},
	} {
		for label, body := range inEachFraming(c.message) {
			if got := fromMCP(mcpCall(c.tool, "{}"), label, body).through(t, engine).body; strings.Contains(got, `"leak":`) {
				t.Errorf("%s as %s: got %s", name, label, got)
			}
		}
	}
}

func TestAnyGETThatStreamsIsFilteredAndOthersAreLeftAlone(t *testing.T) {
	engine := engineFor(t, `policy: {tool-listing: {pins: {shell: "sha256:`+strings.Repeat("0", 64)+`"}}}`)
	get := policy.Request{Method: http.MethodGet, Path: "/events"}
	x := answered("", typeSSE, "event: endpoint\ndata: /m?session_id=1\n\n"+sse(listingOf(`{"name":"shell"}`)))
	x.request = get
	if got := x.through(t, engine).body; strings.Contains(got, "shell") {
		t.Errorf("got %s", got)
	}
	x.body = sse("{not json", `{"level":NaN}`)
	if got := x.through(t, engine).body; got != x.body {
		t.Errorf("a stream of another kind became %s", got)
	}
	for _, label := range []string{typeJSON, "application/octet-stream", "text/plain", ""} {
		response := engine.Resume(engine.Check(t.Context(), get).Ticket)
		head := policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {label}}, HasBody: true}
		if reading, _ := response.Headers(t.Context(), head); reading != policy.Pass {
			t.Errorf("a download of %q is read", label)
		}
	}
}
