package e2e_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var slowLimits = flag.Bool("slow-limits", false, "also try the limits that take too long for CI")

func needSlowLimits(t *testing.T) {
	t.Helper()
	if !*slowLimits {
		t.Skip("run `make limits`")
	}
}

const agentLimitsPack = `
identity: {anonymous_state: true}
scripts: [exec]
policy:
  tool-validation: {declared_tools: [exec, sh, send, "t*"], remove_from_offer: true}
  shell-commands:
    tools: {sh: {command: v}}
    rules: [{command: git push --force}, {reads: [.env]}]
  data-flow:
    action: block
    trusted_results: [trusted]
    known: [docs.example.org/*]
    tools: {send: {links: [v]}}
  redaction: {patterns: {ticket: 'TCK\d{8}'}}
`

// A roundTrip is a request to a model, and its answer.
type roundTrip struct{ request, answer string }

// A turnLimit is tried where it is reached, and at ten times that.
type turnLimit struct {
	name    string
	reached int
	// at and over are what the client gets, or else "allow".
	at, over string
	turn     func(n int) roundTrip
}

// startLimitedProxy returns the built-in proxy's client. Its upstream gives each request the answer that comes with it.
func startLimitedProxy(t *testing.T) func(*testing.T, roundTrip) harness.Response {
	t.Helper()
	answers := make(chan string, 1)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		answer := <-answers
		w.Header().Set("Content-Type", "application/json")
		if strings.HasPrefix(answer, "data:") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		_, _ = io.WriteString(w, answer)
	}))
	t.Cleanup(upstream.Close)
	gate := startLimited(t, agentLimitsPack, "--listen", "127.0.0.1:0", "--upstream", upstream.URL)
	client := harness.Client{Address: gate.Toolgate.Address("proxy")}
	return func(t *testing.T, one roundTrip) harness.Response {
		t.Helper()
		select {
		case <-answers: // of a request that was refused
		default:
		}
		answers <- cmp.Or(one.answer, `{"choices":[]}`)
		sent := request{Body: one.request}
		if strings.Contains(one.request, `"jsonrpc"`) {
			sent.Path = "/mcp"
		}
		return client.Send(t, sent)
	}
}

func tryTurnLimits(t *testing.T, limits []turnLimit) {
	t.Helper()
	send := startLimitedProxy(t)
	for _, c := range limits {
		t.Run(c.name, func(t *testing.T) {
			for n, want := range map[int]string{c.reached: c.at, 10 * c.reached: c.over} {
				response := send(t, c.turn(n))
				isAllowed := response.Status == http.StatusOK && !strings.Contains(response.Body, "by toolgate")
				if (want == "allow" && !isAllowed) || (want != "allow" && !strings.Contains(response.Body, want)) {
					t.Errorf("at %d, want %q, got %d %.500s", n, want, response.Status, response.Body)
				}
			}
		})
	}
}

func asJSONString(text string) string {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return string(quoted)
}

func chatRequest(messages string) string {
	return `{"model":"m","messages":[{"role":"user","content":"Hi"}` + messages + `],"tools":[` +
		`{"type":"function","function":{"name":"sh"}},{"type":"function","function":{"name":"exec"}},{"type":"function","function":{"name":"send"}}]}`
}

func proposedCall(tool, field, text string) string {
	arguments := asJSONString(`{"` + field + `":` + asJSONString(text) + `}`)
	return `{"role":"assistant","tool_calls":[{"id":"c","type":"function","function":{"name":"` + tool + `","arguments":` + arguments + `}}]}`
}

func proposingTurn(history, tool, field, text string) roundTrip {
	return roundTrip{chatRequest(history), `{"object":"chat.completion","choices":[{"index":0,"finish_reason":"tool_calls","message":` + proposedCall(tool, field, text) + `}]}`}
}

// repeatedIn is the template with its @ replaced by n pieces, each with its number in place of a #.
func repeatedIn(template, piece string, n int) string {
	const comma = "\x00"
	pieces := strings.ReplaceAll(numberedList(n, strings.ReplaceAll(piece, ",", comma)), ",", "")
	return strings.Replace(template, "@", strings.ReplaceAll(pieces, comma, ","), 1)
}

func shellTurn(template, piece string) func(int) roundTrip {
	return func(n int) roundTrip { return proposingTurn("", "sh", "v", repeatedIn(template, piece, n)) }
}

func scriptTurn(template, piece string) func(int) roundTrip {
	return func(n int) roundTrip { return proposingTurn("", "exec", "input", repeatedIn(template, piece, n)) }
}

func TestLimitsOnAShellCommand(t *testing.T) {
	t.Parallel()
	tryTurnLimits(t, []turnLimit{
		{"size", 1<<20 - 10, "allow", "longer than", func(n int) roundTrip { return proposingTurn("", "sh", "v", "echo "+strings.Repeat("a", n)) }},
		{"commands", 50_000, "allow", "65536 commands", shellTurn("@", "p;")},
		{"nesting", 30, "allow", "deeply", func(n int) roundTrip { return proposingTurn("", "sh", "v", nestedIn(n, "echo $(", "p", ")")) }},
		{"variables", 1000, "allow", "variables", shellTurn("@", "v#=1;")},
		{"words from braces", 4000, "allow", "braces", shellTurn("p {@a}", "#,")},
		{"expansion", 15, "allow", "too much", shellTurn("x=ab;@", "x=$x$x;")},
		{"branches", 16, "allow", "allow", shellTurn("@ p", "if p; then v#=1; fi;")},
		{"rounds", 512, "allow", "allow", shellTurn(`for f in @; do cat "$f"; done`, "f# ")},
		{"roots of a find", 64, "allow", "allow", shellTurn(`find @ -name '*.go' -exec cat {} +`, "d# ")},
		{"words of xargs", 32, "allow", "allow", shellTurn("echo @ | xargs cat", "f# ")},
		{"unknown wrappers", 32, ".env", ".env", shellTurn("wrap @; cat .env", "cat sh -c p# ")},
	})
}

func TestLimitsOnAScript(t *testing.T) {
	t.Parallel()
	tryTurnLimits(t, []turnLimit{
		{"size", 512 << 10, "allow", "KiB", func(n int) roundTrip { return proposingTurn("", "exec", "input", strings.Repeat(" ", n)) }},
		{"calls", 1024, "allow", "calls", scriptTurn("@", "tools.t({v:#});")},
		{"brackets", 16_000, "allow", "brackets", scriptTurn("@", "[];")},
		{"nesting", 60, "allow", "unreadable_call", func(n int) roundTrip { return proposingTurn("", "exec", "input", nestedIn(n, "{", "", "}")) }},
		{"strings", 20, "allow", "unreadable_call", func(n int) roundTrip {
			return proposingTurn("", "exec", "input", `const twice = s => s + s; const a = "ab"`+strings.Repeat(`.replaceAll("a", "aa")`, n)+`; tools.t({v: a})`)
		}},
		{"rounds", 256, "allow", "unreadable_call", scriptTurn("for (const f of [@]) tools.sh({v: f})", `"p#",`)},
		{"possible values", 5, "allow", "unreadable_call", scriptTurn(`const n = await tools.t({}); tools.sh({v: "p"@})`, ` + (n.a# ? "a" : "b")`)},
	})
}
