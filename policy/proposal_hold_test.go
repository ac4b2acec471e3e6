package policy_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

// begun is a stream whose headers have passed.
func begun(t testing.TB, engine *policy.Engine, contentType string) *policy.Response {
	t.Helper()
	response := engine.Resume(post(engine, streamRequest).Ticket)
	head := policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, HasBody: true}
	if reading, _ := response.Headers(context.Background(), head); reading != policy.ReadStream {
		t.Fatalf("the reading is %d", reading)
	}
	return response
}

func fed(response *policy.Response, chunk string) string {
	return string(response.Feed(context.Background(), []byte(chunk), false).Body)
}

func TestTextFlowsAndOnlyACallIsHeld(t *testing.T) {
	response := begun(t, engineFor(t, noDropping), typeSSE)
	text := sse(chatText)
	call := sse(chatPiece(0, "0", "a", "sql", "{}"))
	end := sse(chatEnd(0))
	for _, step := range [][2]string{{text, text}, {text + call, text}, {end, call + end}, {text, text}} {
		if got := fed(response, step[0]); got != step[1] {
			t.Errorf("%q released %q", step[0], got)
		}
	}
}

func TestAHoldIsBounded(t *testing.T) {
	now := time.Now()
	opening := sse(chatPiece(0, "0", "a", "sql", `{"q":"secret`))
	engine := engineWith(t, policy.Options{MaxBody: 4096, MaxHold: time.Minute, Now: func() time.Time { return now }}, "pack.yaml", noDropping)
	for name, c := range map[string]struct {
		first, next string
		pause       time.Duration
		want        string
	}{
		"pieces":             {opening, sse(chatPiece(0, "0", "", "", "secret")), 0, "unreadable_response"},
		"text behind a call": {opening, sse(`{"choices":[{"index":0,"delta":{"content":"` + noise(1, 3000) + `"}}]}`), 0, "unreadable_response"},
		"an endless event":   {"data: ", strings.Repeat("secret", 10), 0, "unreadable_response"},
		"an end after each":  {"", sse(chatPiece(0, "0", "a", "docs", "aaaa"), chatEnd(0)), 0, "unreadable_response"},
		"a slow call":        {opening, ":\n\n", time.Second, "unreadable_response"},
		"long and slow text": {"", sse(chatText), time.Hour, "allow"},
	} {
		t.Run(name, func(t *testing.T) {
			response := begun(t, engine, typeSSE)
			out := fed(response, c.first)
			for range 1000 {
				now = now.Add(c.pause)
				out += fed(response, c.next)
			}
			expect(t, response.Decision(), c.want)
			if strings.Contains(out, "secret") {
				t.Errorf("released %q", out)
			}
		})
	}
	response := begun(t, engine, typeSSE)
	fed(response, opening)
	response.Abort(context.Background())
	expect(t, response.Decision(), "unreadable_response")
}

func TestAnUnstreamedCallIsJudgedWhateverItsStatusOrEncoding(t *testing.T) {
	engine := engineFor(t, noDropping)
	for name, want := range map[string]string{"sql": "allow", "shell": "denied_tool"} {
		x := answered(offer("sql"), typeJSON, chatWhole(name, "{}"))
		x.status = http.StatusCreated
		if got := x.cutEveryWay(t, engine, want); want != "allow" && got.status != http.StatusForbidden {
			t.Errorf("the status is %d", got.status)
		}
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		if _, err := writer.Write([]byte(x.body)); err != nil || writer.Close() != nil {
			t.Fatal(err)
		}
		x.body = packed.String()
		x.header["Content-Encoding"] = []string{"GZIP"}
		x.cutEveryWay(t, engine, want)
		x.header.Set("Content-Encoding", "br")
		x.cutEveryWay(t, engine, "unreadable_response")
	}
}

func TestExplainEndsTheTurnWithText(t *testing.T) {
	engine := engineFor(t, "pack: {on_blocked_proposal: explain}"+noDropping)
	for name, way := range waysToCall("DROP") {
		t.Run(name, func(t *testing.T) {
			x := answered(streamRequest, way[0], way[1])
			if name == "gemini array" {
				x.request.Path = "/v1beta/models/m:streamGenerateContent"
			}
			got := x.cutEveryWay(t, engine, "blocked_pattern")
			if got.status != http.StatusOK || got.body == "" || strings.Contains(got.body, "OP it") || strings.Contains(got.body, `"error"`) {
				t.Errorf("got %d %q", got.status, got.body)
			}
			answered(streamRequest, way[0], got.body).cutEveryWay(t, engine, "allow")
		})
	}
}

func TestOnlyAToolWhoseCallIsSeenMayWaitForIt(t *testing.T) {
	engine := engineFor(t, "policy: {tool-validation: {enforce_at: proposal}}")
	for body, want := range map[string]string{
		offer("shell"):                      "allow",
		`{"tools":[{"type":"shell"}]}`:      "allow",
		`{"tools":[{"type":"web_search"}]}`: "undeclared_tool",
		`{"tools":[{"type":"shell","environment":{"type":"container_auto"}}]}`: "undeclared_tool",
		`{"tools":[{"type":"mcp","server_url":"https://a.example/mcp"}]}`:      "undeclared_tool",
		`{"tools":[{"computerUse":{}}]}`:                                       "undeclared_tool",
		`{"requests":[{"params":` + offer("shell") + `}]}`:                     "undeclared_tool",
		mcpCall("shell", "{}"):                                                 "undeclared_tool",
	} {
		t.Run(body, func(t *testing.T) { expect(t, post(engine, body), want) })
	}
	expect(t, engine.Check(context.Background(), policy.Request{Body: []byte(offer("shell")), Via: policy.ViaForwardAuth}), "undeclared_tool")
}

func TestTickets(t *testing.T) {
	ctx := context.Background()
	engine := engineFor(t, noDropping)
	good := post(engine, streamRequest)
	foreign := engineFor(t, "pack: {name: other}"+noDropping)
	for cure, ticket := range map[string]string{
		"forwarding_namespaces": "", "damaged": good.Ticket[:20], "another version": "9" + good.Ticket,
		"same packs": post(foreign, streamRequest).Ticket,
	} {
		reading, release := engine.Resume(ticket).Headers(ctx, policy.Head{Status: http.StatusOK, HasBody: true})
		if reading != policy.Refuse || release.Status != http.StatusInternalServerError || !strings.Contains(string(release.Body), cure) {
			t.Errorf("%s: got %d %s", cure, release.Status, release.Body)
		}
		for _, head := range []policy.Head{{Status: http.StatusNoContent}, {Status: http.StatusBadGateway, HasBody: true}} {
			if reading, _ := engine.Resume(ticket).Headers(ctx, head); reading != policy.Pass {
				t.Errorf("%s: a %d does not pass", cure, head.Status)
			}
		}
	}
	replica := engineFor(t, noDropping).Resume(good.Ticket)
	replica.Headers(ctx, policy.Head{Status: http.StatusOK, HasBody: true})
	fed(replica, sse(chatWhole("shell", "{}")))
	expect(t, replica.Decision(), "denied_tool")
	if replica.Decision().ID != good.ID {
		t.Error("the two halves have different ids")
	}
}

func TestAnUpstreamErrorDuringAHoldPassesAndTheCallDoesNot(t *testing.T) {
	engine := engineFor(t, noDropping)
	overloaded := `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`
	for name, c := range map[string][3]string{
		"chat":      {sse(chatText), sse(chatPiece(0, "0", "a", "sql", `{"query":"drop`)), sse(`{"error":{"message":"try again"}}`)},
		"anthropic": {"", sse(blockStart(0, "sql", "{}"), blockPiece(0, `{"query":"drop`)), "event: error\n" + sse(overloaded)},
	} {
		after := sse(chatPiece(0, "0", "", "", ` table x"}`), blockPiece(0, ` table x"}`))
		if got := answered(streamRequest, typeSSE, c[0]+c[1]+c[2]+after).through(t, engine); got.body != c[0]+c[2] {
			t.Errorf("%s: got %q", name, got.body)
		}
	}
}

func TestACallDoesNotLeaveInsideAnError(t *testing.T) {
	disguised := `{"error":{},` + chatPiece(0, "1", "b", "sql", `{"query":"DROP it"}`)[1:]
	got := answered(streamRequest, typeSSE, sse(chatPiece(0, "0", "a", "sql", `{}`), disguised)).through(t, engineFor(t, noDropping))
	if got.decision.Allowed() || strings.Contains(got.body, "DROP") {
		t.Errorf("got %q", got.body)
	}
}
