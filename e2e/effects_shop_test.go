package e2e_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	adminToken = "the-admin-token-of-the-tests"
	shopPack   = `
pack: {name: shop, version: "1.0.0"}
identity: {anonymous_state: true}
routes: [{path: "/tools/{tool}", api: rest}]
policy:
  tool-validation:
    declared_tools: [quote, "pay*"]
  tool-budget:
    budgets:
      pay_limited: {max_calls: 10, per: 24h}
  approval:
    tools:
      pay_approved: {expires: 1h}
      pay_awaited: {expires: 1h, wait: 9s}
  idempotency:
    tools:
      pay: {key: key, deadline: 1h}
      pay_soon: {key: key, deadline: 100ms}
      pay_safely: {key: key, upstream_idempotent: true}
      pay_by_card: {key: key, not_run_when: 'result.?structuredContent.orValue(result).reason == "declined"'}
  result-validation:
    schemas:
      pay: {type: object, properties: {receipt: {type: string}}}
`
)

// A shop is a till behind Envoy and toolgate. Its cases share the processes, and
// each pays an order of its own.
type shop struct {
	*harness.Gate
	till *till
}

func shopServe(t *testing.T, flags ...string) harness.Serve {
	t.Helper()
	return harness.Serve{
		Pack: harness.WritePack(t, shopPack), Flags: append(flags, "--admin", "127.0.0.1:0"),
		Env: []string{"TOOLGATE_ADMIN_TOKEN=" + adminToken},
	}
}

// openShop gives Envoy a route for each of two faults that only it can make.
func openShop(t *testing.T, edits ...harness.Edit) shop {
	t.Helper()
	const route = "${1}- {match: {prefix: /, headers: [{name: x-fault, string_match: {exact: %s}}]}, route: {%s}}\n"
	routes := fmt.Sprintf(route, "timeout", "cluster: upstream, timeout: 1s") + fmt.Sprintf(route, "unreachable", "cluster: closed")
	_, port, _ := strings.Cut(harness.ClosedAddress(t), ":")
	closed := "    - {name: closed, load_assignment: {cluster_name: closed, endpoints: [{lb_endpoints: " +
		"[{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: " + port + "}}}}]}]}}\n"
	edits = append(edits,
		harness.Edit{Pattern: `(?m)^( *)- match: \{prefix: /\}`, With: routes + "${0}"},
		harness.Edit{Pattern: `(?m)^  clusters:\n`, With: "${0}" + closed})
	s := shop{till: newTill()}
	s.Gate = harness.StartGate(t, shopServe(t), s.till, edits...)
	return s
}

// A payment is one call, and the means to repeat it.
type payment struct {
	shop
	order
	t    *testing.T
	api  string // mcp or rest
	tool string
}

func (s shop) payment(t *testing.T, api, tool string) payment {
	return payment{s, order{Order: t.Name(), Key: t.Name()}, t, api, tool}
}

func (p payment) withKey(key string) payment {
	p.Key = key
	return p
}

func (p payment) request(id, fault string) request {
	p.t.Helper()
	r := request{Path: "/tools/" + p.tool, Header: http.Header{}, Body: encode(p.t, p.order)}
	if p.api == "mcp" {
		r = mcpPost("", fmt.Sprintf(`{"jsonrpc":"2.0","id":%q,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, p.tool, r.Body))
	}
	r.Host = "shop.example.org"
	r.Header.Set("X-Fault", fault)
	return r
}

func (p payment) send(fault string) harness.Response {
	p.t.Helper()
	return p.Proxy.Send(p.t, p.request("first", fault))
}

// answerOf is the code of a response, or its verdict if it has none.
func answerOf(r harness.Response) string {
	return cmp.Or(r.Header.Get("X-Toolgate-Code"), r.Header.Get("X-Toolgate-Verdict"))
}

func effectOf(r harness.Response) string { return r.Header.Get("X-Toolgate-Effect") }

// repeat sends the call with no fault, and checks the answer and the till's count after it.
func (p payment) repeat(answer, effect string, runs int) harness.Response {
	p.t.Helper()
	response := p.Proxy.Send(p.t, p.request("again", ""))
	if got := p.till.runsOf(p.Order); answerOf(response) != answer || effectOf(response) != effect || got != runs {
		p.t.Fatalf("want %s, the effect %q and %d runs; got %d runs and %+v", answer, effect, runs, got, response)
	}
	return response
}

// start sends the call in the background, and returns when it has got far enough.
func (p payment) start(fault, what string, farEnough func() bool) <-chan harness.Response {
	p.t.Helper()
	answered := make(chan harness.Response, 1)
	go func() {
		defer close(answered)
		answered <- p.send(fault)
	}()
	p.t.Cleanup(func() { <-answered }) // A test that has failed must not end before its sender.
	harness.Eventually(p.t, what, func() bool {
		if len(answered) > 0 {
			p.t.Fatalf("answered while waiting for %s: %+v", what, <-answered)
		}
		return farEnough()
	})
	return answered
}

// hold returns once the till has the call. The function lets the till answer.
func (p payment) hold() (finish func() harness.Response) {
	p.t.Helper()
	answered := p.start("hold", "the till to get the call", func() bool { return p.till.runsOf(p.Order) == 1 })
	return func() harness.Response {
		close(p.till.released(p.Order))
		return <-answered
	}
}

// awaitEnd repeats the call for as long as it is in flight.
func (p payment) awaitEnd() {
	p.t.Helper()
	harness.Eventually(p.t, "the call to be in flight no more", func() bool {
		answer := answerOf(p.send(""))
		return answer != "in_flight" && answer != "" // Envoy may not have found toolgate again.
	})
}

// askAdmin posts the body, if there is one, and wants 200.
func askAdmin(t *testing.T, toolgate *harness.Toolgate, path, body string) string {
	t.Helper()
	r := request{Path: "/api/" + path, Header: http.Header{"Authorization": {"Bearer " + adminToken}}, Body: body}
	if body == "" {
		r.Method = http.MethodGet
	}
	response := harness.Client{Address: toolgate.Address("admin")}.Send(t, r)
	if response.Status != http.StatusOK {
		t.Fatalf("%s: %+v", path, response)
	}
	return response.Body
}
