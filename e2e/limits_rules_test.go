package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func (l limited) call(t *testing.T, tool, value string) harness.Response {
	t.Helper()
	return l.Send(t, request{Path: "/v1/calls", Body: callWithValue(tool, value)})
}

func quotedText(size int) string { return `"` + strings.Repeat("a", size) + `"` }

func listOfNumbers(n int) string { return "[" + numberedList(n, "#") + "]" }

func TestLimitOnAConditionsCost(t *testing.T) {
	t.Parallel()
	zeros := func(n int) string { return "[" + strings.Repeat("0,", n-1) + "0]" }
	const tooCostly = "cost limit"
	for _, c := range []struct {
		condition string
		fits      int
		value     func(n int) string
		mention   string
	}{
		{`size(args.v.distinct()) == 1`, 990_000, zeros, "too many values"},
		{`size(args.v.sort()) > 0`, 990_000, zeros, "too many values"},
		{`size(args.v.split(",").distinct().sort()) > 1`, 100_000, func(n int) string { return `"` + numberedList(n, "#") + `"` }, tooCostly},
		{`args.v.all(x, x < 1)`, 150_000, func(n int) string { return zeros(min(n, 990_000)) }, tooCostly},
		{`args.v.all(x, x in args.v)`, 900, listOfNumbers, tooCostly},
		{`args.v.hasOnly(args.v)`, 900, listOfNumbers, tooCostly},
		{`args.v.hasAll(args.v)`, 500, func(n int) string { return listOfNumbers(n * n / 500) }, tooCostly}, // minutes, were it run first
		{`!args.v.matches("(password|secret|api[_-]?keys?) *[:=].{4}")`, 900_000, quotedText, tooCostly},
		{`args.v.lowerAscii() != ""`, 900_000, quotedText, tooCostly},
	} {
		t.Run(c.condition, func(t *testing.T) {
			gate := startLimited(t, fmt.Sprintf("policy: {tool-access: {tools: {t: {require: %q}}}}", c.condition))
			wantAnswer(t, gate.call(t, "t", c.value(c.fits)), "allow")
			over := gate.call(t, "t", c.value(10*c.fits))
			harness.WantMentions(t, over.Body, `"verdict":"block"`, c.mention)
		})
	}
	gate := startLimited(t, "policy: {tool-access: {tools: {t: {require: 'args.v.short.distinct() == [1]'}}}}")
	wantAnswer(t, gate.call(t, "t", `{"short":[1,1.0],"long":`+listOfNumbers(10_000)+`}`), "allow")
}

func TestLimitsOnAPatternsTime(t *testing.T) {
	t.Parallel()
	gate := startLimited(t, `
policy:
  tool-validation:
    declared_tools: [t]
    schemas: {t: {properties: {v: {items: {pattern: '^(?=a)(a|aa)+\1$'}}}}}
  argument-validation: {}`)
	// Each further letter takes 1.6 times as long to fail. The limits are on time, so what must fit stays far below them.
	texts := func(count, letters int, end string) string {
		return "[" + numberedList(count, `"`+strings.Repeat("a", letters)+end+`"`) + "]"
	}
	wantAnswer(t, gate.call(t, "t", texts(1, 10_000, "")), "allow")
	wantAnswer(t, gate.call(t, "t", texts(1000, 20, "")), "allow")
	wantAnswer(t, gate.call(t, "t", texts(1, 60, "!")), "invalid_arguments", "takes too long")
	wantAnswer(t, gate.call(t, "t", texts(50_000, 22, "!")), "invalid_arguments", "takes too long")
}

// An entry takes ten steps here, so ten times the steps are under the limit on values.
func TestLimitOnASchemasSteps(t *testing.T) {
	t.Parallel()
	gate := startLimited(t, `
policy:
  tool-validation:
    declared_tools: [t]
    schemas: {t: {properties: {v: {items: {allOf: [`+numberedList(9, "{maxLength: 1#}")+`]}}}}}
  argument-validation: {}`)
	send := func(n int) harness.Response { return gate.call(t, "t", "["+numberedList(n, `"a"`)+"]") }
	wantAnswer(t, send(49_000), "allow")
	wantAnswer(t, send(500_000), "invalid_arguments", "must be smaller")
}

func TestLimitsOnWhatADenialSays(t *testing.T) {
	t.Parallel()
	gate := startLimited(t, limitsPack)
	for _, c := range []struct {
		tool, item string
		most       int
	}{{"tags", "#", 50}, {"to", `"a#@elsewhere.test"`, 20}} {
		for _, n := range []int{c.most, 10 * c.most} {
			var decided harness.Decision
			if err := json.Unmarshal([]byte(gate.call(t, c.tool, "["+numberedList(n, c.item)+"]").Body), &decided); err != nil || len(decided.Findings) != c.most {
				t.Errorf("%d faults of %s gave %d findings: %v", n, c.tool, len(decided.Findings), err)
			}
		}
	}
	for _, n := range []int{10, 100} {
		denial := gate.Send(t, request{Path: "/authz/v1/chat/completions", Body: `{"tools":[` + numberedList(n, `{"name":"x#"}`) + "]}"})
		var body struct{ Error struct{ Message string } }
		if err := json.Unmarshal([]byte(denial.Body), &body); err != nil || strings.Count(body.Error.Message, "is not declared") != 10 {
			t.Errorf("for %d reasons: %s", n, denial.Body)
		}
	}
	for _, size := range []int{256, 2560} {
		name := strings.Repeat("x", size)
		denial := gate.Send(t, request{Path: "/authz/v1/chat/completions", Body: offer(name)})
		wantCutAt(t, 256, "x", gate.Decision(denial.Header.Get("X-Toolgate-Decision-Id")).Findings[0].Tool)
	}
}

// This limit is on how far a pattern looks, so past it a call passes.
func TestLimitOnJSONInsideStrings(t *testing.T) {
	t.Parallel()
	gate := startLimited(t, `policy: {tool-security: {blocked_patterns: [secret], rules: [{pattern: hidden}]}}`)
	escape := strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`)
	for _, text := range []string{`["\u0073ecret"]`, `["\u0068idden"]`} {
		for depth := 1; depth <= 30; depth++ {
			want := "allow"
			if depth <= 3 {
				want = "blocked_pattern"
			}
			text = `["` + escape.Replace(text) + `"]`
			wantAnswer(t, gate.call(t, "t", text), want)
		}
	}
}

func wantCutAt(t *testing.T, size int, letter, text string) {
	t.Helper()
	if kept := strings.Repeat(letter, size); !strings.Contains(text, kept) || strings.Contains(text, kept+letter) {
		t.Errorf("want a run of %d, got %s", size, text)
	}
}

func TestLimitOnAValidatorsReason(t *testing.T) {
	t.Parallel()
	for _, size := range []int{500, 5000} {
		validator := answering(t, `{"valid":false,"reason":`+quotedText(size)+`}`)
		gate := startLimited(t, weatherPack+"    semantic_validation: {enabled: true, timeout_ms: 50000, endpoint: "+validator+"}")
		wantCutAt(t, 500, "a", gate.Send(t, request{Path: "/authz/v1/chat/completions", Body: offer(declared)}).Body)
	}
}

// answering returns the URL of a server that has one answer.
func answering(t *testing.T, body string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }))
	t.Cleanup(server.Close)
	return server.URL
}
