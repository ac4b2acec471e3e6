package policy_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	core "toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/testutil/secrettest"
	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

// In these tests ONE and TWO stand for two tickets, or for their placeholders.
var (
	withTickets = strings.NewReplacer("ONE", "TCK-11112222", "TWO", "TCK-33334444", "KEPT", "TCK-55556666").Replace
	withMarks   = strings.NewReplacer("ONE", "[redacted:ticket:1]", "TWO", "[redacted:ticket:2]", "KEPT", "TCK-55556666").Replace
)

func redactingResults(keys, beside string) string {
	return `
routes: [{path: "/tools/{tool}", api: rest}]
policy:
  redaction: {patterns: {ticket: 'TCK-\d{8}'}, ` + keys + `}
  ` + beside
}

// judgesBeside are other policies that change how a result is read.
var judgesBeside = []string{
	"",
	"tool-listing: {}",
	"result-validation: {plain_text: {unused: true}}",
	"result-validation: {mode: shadow, schemas: {get: true}}",
}

func fromRoute(contentType, body string) exchange {
	x := answered("{}", contentType, body)
	x.request.Path = "/tools/get"
	return x
}

func wantRedacted(t *testing.T, engine *policy.Engine, x exchange) received {
	t.Helper()
	want := withMarks(x.body)
	x.body = withTickets(x.body)
	var got received
	for seed := range uint64(4) {
		got = x.through(t, engine)
		isListed := len(got.decision.Edits) > 0
		if got.body != want || got.status != x.status || !got.decision.Allowed() || isListed != (want != x.body) {
			t.Fatalf("got %d %q, %+v\nwant %q", got.status, got.body, got.decision, want)
		}
		x.cuts = rand.New(rand.NewPCG(seed, 1))
	}
	if listed, _ := json.Marshal(got.decision); bytes.Contains(listed, []byte("TCK-")) {
		t.Errorf("the decision has a value: %s", listed)
	}
	return got
}

func TestRedactionOfMCPMessages(t *testing.T) {
	for _, beside := range judgesBeside {
		engine := engineFor(t, redactingResults("", beside))
		for _, message := range []string{
			rpcResult("1", `{ "content" : [{"type":"text","text":"\u00e9 nothing\/here"}] }`),
			rpcResult("1", `{"content":[{"type":"text","text":"{\"a\":\"ONE\",\"b\":\"TWO\"}"}], "structuredContent":{"b":"TWO","ONE":1.50,"id":"ONE"}}`),
			rpcResult("1", `{"content":[{"type":"resource","resource":{"uri":"a://b/ONE","text":"é\nTWO"}},{"type":"resource_link","uri":"a://TWO"}]}`),
			rpcResult("1", `{"content":[{"data":"AAAA","type":"image"},{"type":"audio","data":"ONE"}],"requestState":"KEPT"}`),
			rpcResult("1", `{"isError":true,"content":[{"type":"text","text":"ONE"}],"structuredContent":{"n":NaN}}`),
			rpcResult("1", `{"contents":[{"uri":"a://b","text":"ONE"}],"messages":[{"content":{"text":"TWO"}}]}`),
			rpcResult("1", `{"resources":[{"uri":"a://KEPT"}],"nextCursor":"KEPT"}`),
			`{"jsonrpc":"2.0","id":1,"error":{"code":-1,"message":"ONE","data":["TWO"]}}`,
		} {
			wantRedacted(t, engine, fromMCP(mcpCall("get", "{}"), typeJSON, message))
			wantRedacted(t, engine, fromMCP("["+mcpCall("get", "{}")+"]", typeJSON, "[ "+message+" ]"))
			before := "id: KEPT\r\nevent: message\r\ndata:" + `{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":"KEPT","message":"ONE"}}` + "\r\n\r\n" +
				sse(`{"jsonrpc":"2.0","id":"KEPT","method":"sampling/createMessage","params":{"systemPrompt":"ONE"}}`)
			wantRedacted(t, engine, fromMCP(mcpCall("get", "{}"), typeSSE, before+sse(message)))
		}
	}
}

func TestRedactionOfStreamsThatOnlyListen(t *testing.T) {
	engine := engineFor(t, redactingResults("", ""))
	result := sse(rpcResult("7", `{"content":[{"type":"text","text":"ONE"}]}`))
	resumed := fromMCP("", typeSSE, result)
	resumed.request.Method = http.MethodGet
	resumed.request.Header = http.Header{"Last-Event-Id": {"3"}, "Mcp-Session-Id": {"s"}}
	wantRedacted(t, engine, resumed)

	older := answered("", typeSSE, "event: endpoint\ndata: /messages?sessionId=KEPT\n\n"+result+sse(`{"other":"KEPT"}`))
	older.request = policy.Request{Method: http.MethodGet, Path: "/sse"}
	wantRedacted(t, engine, older)
}

func TestRedactionOfBlobs(t *testing.T) {
	engine := engineFor(t, redactingResults("", ""))
	read := func(content string) string {
		return rpcResult("1", `{"contents":[{"uri":"a://b","blob":"`+base64.StdEncoding.EncodeToString([]byte(content))+`"}]}`)
	}
	for sent, want := range map[string]string{"a ONE b": "a ONE b", "\x00\xff KEPT": "\x00\xff KEPT"} {
		got := fromMCP(`{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"a://b"}}`, typeJSON, read(withTickets(sent))).through(t, engine)
		if got.body != read(withMarks(want)) {
			t.Errorf("%q: got %s", sent, got.body)
		}
	}
}

func TestRedactionOnRoutes(t *testing.T) {
	for _, beside := range append([]string{"result-validation: {plain_text: {get: true}, mode: shadow}"}, judgesBeside...) {
		engine := engineFor(t, redactingResults("", beside))
		for _, status := range []int{http.StatusOK, http.StatusInternalServerError} {
			for _, c := range [][2]string{
				{typeJSON, "\ufeff {\"id\": \"ONE\",\n\"TWO\": [\"ONE\"]}\n"},
				{typeJSON, `{"broken": "ONE`},
				{"text/plain; charset=iso-8859-1", "caf\xe9 ONE\r\nTWO"},
				{"application/xml", "<a>ONE</a>"},
				{"", "ONE"},
				{"application/x-ndjson", "{\"a\":\"ONE\"}\n\"TWO\"\r\nONE"},
				{typeSSE, ": ONE\nid: KEPT\ndata: a\ndata:TWO\n\ndata: {\"a\":\"ONE\"}"},
				{"application/octet-stream", "\x00\x07a line of a log, and then ONE"},
				{"image/png", "KEPT"},
				{"application/octet-stream", "\x7fELF\x00 KEPT"},
			} {
				x := fromRoute(c[0], c[1])
				x.status = status
				got := wantRedacted(t, engine, x)
				if status == http.StatusOK && len(got.decision.Edits) > 0 && got.decision.Effect != decision.Committed {
					t.Errorf("%q: the effect is %q", c[1], got.decision.Effect)
				}
			}
		}
	}
}

func TestRedactionOfDockersLogs(t *testing.T) {
	frame := func(line string) string { return "\x01\x00\x00\x00\x00\x00\x00" + string(rune(len(line))) + line }
	x := fromRoute("application/vnd.docker.multiplexed-stream", frame(withTickets("a ONE\n")))
	if got := x.through(t, engineFor(t, redactingResults("", ""))); got.body != frame(withMarks("a ONE\n")) {
		t.Errorf("got %q", got.body)
	}
}

func TestRedactionOfACompressedResult(t *testing.T) {
	engine := engineFor(t, redactingResults("", ""))
	for _, text := range []string{"ONE", "nothing"} {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, _ = writer.Write([]byte(withTickets(text)))
		_ = writer.Close()
		x := fromRoute("text/plain", packed.String())
		x.header.Set("Content-Encoding", "gzip")
		got := x.through(t, engine)
		_, dropsEncoding := got.header["Content-Encoding"]
		want := x.body
		if text == "ONE" {
			want = withMarks(text)
		}
		if got.body != want || dropsEncoding != (text == "ONE") {
			t.Errorf("got %q with %v", got.body, got.header)
		}
	}
}

func TestAResultThatCannotBeRedacted(t *testing.T) {
	const limit = 1000
	large := withTickets("ONE ") + strings.Repeat("a ", limit)
	encoded := fromRoute("text/plain", withTickets("ONE"))
	encoded.header.Set("Content-Encoding", "compress")
	part := fromRoute("text/plain", withTickets("ONE"))
	part.status = http.StatusPartialContent
	blocking := engineWith(t, policy.Options{MaxBody: limit}, "pack.yaml", redactingResults("", ""))
	reporting := engineWith(t, policy.Options{MaxBody: limit}, "pack.yaml", redactingResults("where_no_edit: report", ""))
	for i, x := range []exchange{
		fromRoute("text/plain", large),
		fromRoute(typeSSE, sse(large)),
		fromMCP(mcpCall("get", "{}"), typeJSON, rpcResult("1", `{"a":"`+large+`"}`)),
		fromRoute("text/plain; charset=utf-16", withTickets("ONE")),
		encoded,
		part,
	} {
		x.cuts = rand.New(rand.NewPCG(1, 1))
		ended := x.through(t, blocking)
		if ended.decision.Allowed() || ended.body == "" || strings.Contains(ended.body, "TCK-") {
			t.Errorf("%d under block: %q, %+v", i, ended.body, ended.decision)
		}
		passed := x.through(t, reporting)
		if passed.body != x.body || !strings.HasPrefix(outcome(passed.decision), "shadow ") {
			t.Errorf("%d under report: %q, %+v", i, passed.body, passed.decision)
		}
	}
}

func TestRedactionOfAResultInShadow(t *testing.T) {
	engine := engineFor(t, redactingResults("mode: shadow", ""))
	for _, x := range []exchange{fromRoute(typeJSON, withTickets(`{"a":"ONE"}`)), fromRoute(typeSSE, sse(withTickets(`{"a":"ONE"}`)))} {
		x.cuts = rand.New(rand.NewPCG(1, 1))
		got := x.through(t, engine)
		if edits := got.decision.Edits; got.body != x.body || len(edits) != 1 || !edits[0].Shadow || edits[0].Path != "/a" {
			t.Errorf("got %q, %+v", got.body, edits)
		}
	}
}

func TestValidationJudgesTheResultBeforeItIsRedacted(t *testing.T) {
	engine := engineFor(t, redactingResults("", `result-validation: {schemas: {get: {additionalProperties: {pattern: "^TCK"}}}}`))
	wantRedacted(t, engine, fromRoute(typeJSON, `{"a":"ONE"}`))
	got := fromRoute(typeJSON, withTickets(`{"ONE":"other"}`)).through(t, engine)
	if told := fmt.Sprint(got); got.decision.Code != decision.InvalidResult || strings.Contains(told, "TCK-") {
		t.Errorf("got %s", told)
	}
}

func TestAResultIsStoredRedacted(t *testing.T) {
	for _, mode := range []string{"enforce", "shadow"} {
		everyWay(t, keyedWith("")+"  redaction: {patterns: {ticket: 'TCK-\\d{8}'}, mode: "+mode+"}\n", func(t *testing.T, a agent) {
			const result = `{"sent":"ONE"}`
			answered := a.succeed(a.call(hello, "allow"), withTickets(result))
			if !answered.Allowed() || answered.Effect != decision.Committed || len(answered.Edits) == 0 {
				t.Errorf("got %+v", answered)
			}
			if a.way == overDispatch && mode == "enforce" && string(answered.Result) != withMarks(result) {
				t.Errorf("the application is given %s", answered.Result)
			}
			if replayed := a.replayed(hello); !strings.Contains(replayed, withMarks("ONE")) || strings.Contains(replayed, "TCK-") {
				t.Errorf("the replay is %s", replayed)
			}
		})
	}
}

// Whatever the chunks, a secret never leaves, and all other bytes do.
func TestRedactionOverChunks(t *testing.T) {
	engine := engineFor(t, redactingResults("", "tool-listing: {}"))
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 2))
		secret := secrettest.GitHub(seed).Value
		at := random.IntN(len(secret))
		escaped := fmt.Sprintf(`%s\u%04x%s`, secret[:at], secret[at], secret[at+1:])
		before := strings.Repeat("é word ", random.IntN(200))
		message := rpcResult("1", `{"content":[{"type":"text","text":"`+before+escaped+` end"}]}`)
		forms := []exchange{
			fromMCP(mcpCall("get", "{}"), typeJSON, message),
			fromMCP(mcpCall("get", "{}"), typeSSE, ": ping\n\n"+sse(message)),
			fromRoute(typeSSE, sse("first", message, "last")),
			fromRoute("application/jsonl", "{}\n"+message+"\n{}"),
			fromRoute("text/plain", before+secret+" end"),
		}
		x := forms[random.IntN(len(forms))]
		x.cuts = random
		got := x.through(t, engine).body
		opening, rest, _ := strings.Cut(got, "[redacted:")
		_, closing, _ := strings.Cut(rest, ":1]")
		if opening+escaped+closing != x.body && opening+secret+closing != x.body {
			t.Fatalf("seed %d: sent %q, got %q", seed, x.body, got)
		}
	}
}

func TestAPrivateKeyThatComesALineAtATime(t *testing.T) {
	engine := engineFor(t, redactingResults("", ""))
	lines := strings.Split(strings.TrimSpace(secrettest.PrivateKey(1).Value), "\n")
	after := strings.Repeat("0123456789", 4)
	var asJSON strings.Builder
	for _, line := range append(lines, after) {
		asJSON.WriteString(`{"log":"\n` + line + `"}` + "\n")
	}
	for contentType, body := range map[string]string{typeSSE: sse(append(lines, after)...), "application/jsonl": asJSON.String()} {
		got := fromRoute(contentType, body).through(t, engine).body
		if strings.Contains(got, lines[1]) || strings.Contains(got, lines[2]) || !strings.Contains(got, after) || strings.Contains(got, `\[`) {
			t.Errorf("got %s", got)
		}
	}
}

func TestForwardAuthCannotRedactAResult(t *testing.T) {
	for keys, want := range map[string]string{"": "response_unavailable", "where_no_edit: report": "shadow response_unavailable"} {
		request := core.Request{Method: http.MethodPost, Path: "/mcp", Body: []byte(mcpCall("get", "{}")), Transport: core.Transport{HidesResponses: true}}
		expect(t, (*core.Engine)(engineFor(t, redactingResults(keys, ""))).Check(context.Background(), &request).Decision, want)
	}
}
