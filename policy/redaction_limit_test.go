package policy_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/redact"
	"toolgate.example/toolgate/policy/decision"
)

func TestAResultWithTooManyValues(t *testing.T) {
	const over = redact.MaxValues + 1
	text := strings.Repeat(withTickets("ONE "), over)
	blob := base64.StdEncoding.EncodeToString([]byte(text))
	var inside strings.Builder // repeats within other values
	for i := range 1100 {
		fmt.Fprintf(&inside, "password=%s%06d\n", strings.Repeat("k8Fq2x9Lm", 100), i)
	}
	blocking := engineFor(t, redactingResults("", ""))
	reporting := engineFor(t, redactingResults("where_no_edit: report", ""))
	for name, x := range map[string]exchange{
		"text":    fromRoute("text/plain", text),
		"strings": fromRoute(typeJSON, "["+strings.Repeat(withTickets(`"ONE",`), over)+"0]"),
		"repeats": fromRoute(typeJSON, `{"password":"k8Fq2x9Lm","a":"`+strings.Repeat("k8Fq2x9Lm ", over)+`"}`),
		"inside":  fromRoute("text/plain", "password=k8Fq2x9Lm\n"+inside.String()+"use k8Fq2x9Lm"),
		"event":   fromRoute(typeSSE, sse(text)),
		"blob":    fromMCP(mcpCall("get", "{}"), typeJSON, rpcResult("1", `{"content":[{"type":"resource","resource":{"blob":"`+blob+`"}}]}`)),
	} {
		ended := x.through(t, blocking)
		if ended.decision.Code != decision.UnreadableResponse || !strings.Contains(ended.body, "100000 values") || len(ended.body) > 1000 {
			t.Errorf("%s under block: %.300q, %s", name, ended.body, outcome(ended.decision))
		}
		passed := x.through(t, reporting)
		if passed.body != x.body || !strings.HasPrefix(outcome(passed.decision), "shadow ") {
			t.Errorf("%s under report: %.300q, %s", name, passed.body, outcome(passed.decision))
		}
	}
}

func TestAResultWithTooManyValuesIsNotStored(t *testing.T) {
	everyWay(t, keyedWith("")+"  redaction: {patterns: {ticket: 'T\\d'}}\n", func(t *testing.T, a agent) {
		answered := a.succeed(a.call(hello, "allow"), `{"sent":"`+strings.Repeat("T1", redact.MaxValues+1)+`"}`)
		if answered.Code != decision.UnreadableResponse || answered.Effect != decision.Committed {
			t.Errorf("got %s, %s", outcome(answered), answered.Effect)
		}
		if again := a.engine.Check(t.Context(), a.request(hello)); again.Allowed() || len(again.Reply.Body)+len(again.Result) > 1000 {
			t.Errorf("a repeat gets %s", outcome(again))
		}
	})
}
