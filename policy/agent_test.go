package policy_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

// The ways in which a call reaches its handler.
const (
	overMCP      = "mcp"
	overSSE      = "mcp-sse"
	overREST     = "rest"
	overDispatch = "dispatch"
)

const (
	restRoute   = "routes: [{path: \"/tools/{tool}\", api: rest}]\n"
	hello       = `{"key":"k1","text":"hello"}`
	helloAnew   = `{"key":"k2","text":"hello"}`
	goodbye     = `{"key":"k1","text":"goodbye"}`
	validResult = `{"sent":true}`
)

func numberedCall(n int) string { return fmt.Sprintf(`{"key":"n%d","text":"%[1]d"}`, n) }

// An agent calls one tool, and plays its handler too. Its copies share the engine and the clock.
type agent struct {
	t                       *testing.T
	engine                  *policy.Engine
	runsOnce                *sync.Map // by decision id
	elapsed                 *atomic.Int64
	way, caller, host, tool string
}

func agentWith(t *testing.T, options policy.Options, pack string, beside ...string) agent {
	t.Helper()
	a := agent{t: t, runsOnce: new(sync.Map), elapsed: new(atomic.Int64), way: overMCP, caller: "ann", host: "a.test", tool: "send"}
	start := time.Now()
	if options.Now == nil {
		options.Now = func() time.Time { return start.Add(time.Duration(a.elapsed.Load())) }
	}
	a.engine = engineWith(t, options, append([]string{"pack.yaml", restRoute + pack}, beside...)...)
	t.Cleanup(func() { a.engine.Close() })
	return a
}

func agentFor(t *testing.T, way, pack string) agent {
	t.Helper()
	a := agentWith(t, policy.Options{}, pack)
	a.way = way
	return a
}

func everyWay(t *testing.T, pack string, test func(t *testing.T, a agent)) {
	for _, way := range []string{overMCP, overSSE, overREST, overDispatch} {
		t.Run(way, func(t *testing.T) { test(t, agentFor(t, way, pack)) })
	}
}

func (a agent) as(caller string) agent    { a.caller = caller; return a }
func (a agent) calling(tool string) agent { a.tool = tool; return a }
func (a agent) sleep(d time.Duration)     { a.elapsed.Add(int64(d)) }
func (a agent) desk() *policy.Desk        { return a.engine.AsOperator() }

func (a agent) request(arguments string) policy.Request {
	request := policy.Request{Host: a.host, Caller: &policy.Caller{ID: a.caller}}
	switch a.way {
	case overREST:
		request.Path = "/tools/" + a.tool
		request.Body = []byte(arguments)
	case overDispatch:
		request.Via = policy.ViaDispatch
		request.Body = fmt.Appendf(nil, `{"name":%q,"arguments":%s}`, a.tool, arguments)
	default:
		request.Path = "/mcp"
		request.Body = []byte(mcpCall(a.tool, arguments))
	}
	return request
}

// gist is the code or the verdict, then "shadow" and the effect if they apply.
func gist(d policy.Decision) string {
	text := cmp.Or(string(d.Code), string(d.Verdict))
	if d.ShadowVerdict != "" {
		text += " shadow"
	}
	return strings.TrimSpace(text + " " + string(d.Effect))
}

func (a agent) saw(d policy.Decision, want string) policy.Decision {
	a.t.Helper()
	if got := gist(d); got != want {
		a.t.Fatalf("got %q, want %q; findings: %+v", got, want, d.Findings)
	}
	return d
}

func (a agent) check(request policy.Request, want string) policy.Decision {
	a.t.Helper()
	answer := a.engine.Answer(a.t.Context(), request)
	a.runsOnce.Store(answer.ID, answer.RunsOnce)
	return a.saw(answer.Decision, want)
}

// forbidsRetries reports whether the proxy was told not to retry a call.
func (a agent) forbidsRetries(d policy.Decision) bool {
	runsOnce, _ := a.runsOnce.Load(d.ID)
	return runsOnce == true
}

func (a agent) call(arguments, want string) policy.Decision {
	a.t.Helper()
	return a.check(a.request(arguments), want)
}

// respond gives the response's head and body to the ticket of a call.
func (a agent) respond(call policy.Decision, head policy.Head, body string) received {
	head.Header = http.Header{"Content-Type": {typeJSON}}
	head.HasBody = body != ""
	if a.way == overSSE && head.Status == http.StatusOK {
		head.Header = http.Header{"Content-Type": {typeSSE}}
		body = sse(body)
	}
	response := a.engine.Resume(call.Ticket)
	reading, release := response.Headers(a.t.Context(), head)
	switch reading {
	case policy.Pass:
		release.Body = []byte(body)
	case policy.ReadWhole, policy.ReadStream:
		release = response.Feed(a.t.Context(), []byte(body), true)
	case policy.Refuse:
	}
	return received{cmp.Or(release.Status, head.Status), release.Header, string(release.Body), response.Decision()}
}

func (a agent) end(call policy.Decision, status int, body, report string) policy.Decision {
	if a.way != overDispatch {
		return a.respond(call, policy.Head{Status: status}, body).decision
	}
	return a.engine.Report(a.t.Context(), call.ID, policy.Request{Via: policy.ViaDispatch, Caller: &policy.Caller{ID: a.caller}, Body: []byte(report)})
}

func (a agent) succeed(call policy.Decision, result string) policy.Decision {
	body := result
	if a.way != overREST {
		body = rpcResult("1", `{"content":[],"structuredContent":`+result+`}`)
	}
	return a.end(call, http.StatusOK, body, `{"result":`+result+`}`)
}

func (a agent) timeOut(call policy.Decision) policy.Decision {
	return a.end(call, http.StatusGatewayTimeout, "upstream request timeout", `{"error":"timeout"}`)
}

func (a agent) turnAway(call policy.Decision) policy.Decision {
	return a.end(call, http.StatusTooManyRequests, "", `{"error":"not_run"}`)
}

// replayed returns what the client is sent for a repeated call.
func (a agent) replayed(arguments string) string {
	a.t.Helper()
	d := a.call(arguments, "replay committed")
	if a.way == overDispatch {
		return string(d.Result)
	}
	return d.Reply.Body
}

func (a agent) approve(id string) {
	a.t.Helper()
	if _, err := a.desk().Approve(a.t.Context(), id, ""); err != nil {
		a.t.Fatal(err)
	}
}

func (a agent) resolve(call policy.Decision, effect decision.Effect, result string) {
	a.t.Helper()
	if _, err := a.desk().Resolve(a.t.Context(), call.ID, effect, []byte(result)); err != nil {
		a.t.Fatal(err)
	}
}

func (a agent) pending() []decision.Approval {
	a.t.Helper()
	page, err := a.desk().Approvals(a.t.Context(), decision.StatePending, "", 1000)
	if err != nil {
		a.t.Fatal(err)
	}
	return page.Items
}

func (a agent) says(text, part string) {
	a.t.Helper()
	if !strings.Contains(text, part) {
		a.t.Fatalf("%q is not in %.500q", part, text)
	}
}
