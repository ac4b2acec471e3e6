package e2e_test

import (
	"flag"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
	"toolgate.example/toolgate/internal/proxy"
)

const (
	frontHost = "tools.example.org:8000"
	frontPack = `
pack: {name: front}
match: {hosts: ["tools.example.org:8000"]}
identity:
  jwt: {issuer: "https://id.example.org", audience: briefings, jwks: keys.json}
  peers: ["spiffe://example.org/*"]
routes:
  - {path: /v1/realtime, api: none}
policy:
  tool-validation: {declared_tools: [get_weather], enforce_at: proposal}
`
)

var frontSilence = flag.Duration("front-silence", time.Second, "how long a stream behind nginx, Caddy and HAProxy is silent")

func onEachFront(t *testing.T, test func(t *testing.T, front harness.Front)) {
	t.Helper()
	t.Parallel()
	for _, front := range []harness.Front{harness.Nginx, harness.Caddy, harness.HAProxy} {
		t.Run(string(front), func(t *testing.T) {
			t.Parallel()
			test(t, front)
		})
	}
}

func startBehind(t *testing.T, front harness.Front, issuer harness.Issuer, handler http.Handler) *harness.Gate {
	t.Helper()
	dir := harness.WriteFiles(t, map[string]string{"pack.yaml": frontPack, "keys.json": issuer.JWKS})
	serve := harness.Serve{Pack: dir + "/pack.yaml", Flags: []string{"--allow-host", "tools.example.org"}}
	gate := harness.BuiltInProxy.Start(t, serve, handler)
	gate.Proxy = front.Start(t, gate.Proxy.Address)
	return gate
}

func frontCall(name string) request {
	return request{Host: frontHost, Path: "/mcp", Body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `"}}`}
}

func TestARecipeGatesCalls(t *testing.T) {
	onEachFront(t, func(t *testing.T, front harness.Front) {
		issuer := harness.NewIssuer(t)
		gate := startBehind(t, front, issuer, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Set-Cookie", "large="+strings.Repeat("x", 6<<10))
			w.Header().Set("X-Accel-Redirect", "/elsewhere")
			_, _ = io.WriteString(w, "{}")
		}))

		for _, isChunked := range []bool{false, true} {
			denied := frontCall("run_shell")
			denied.NoLength = isChunked
			denied.Header = http.Header{"X-Toolgate-Verdict": {"allow"}}
			gate.Denies(t, denied, http.StatusOK, "undeclared_tool")
			gate.Allows(t, request{Host: frontHost, NoLength: isChunked, Body: offerAfter(strings.Repeat("prose ", 400_000), declared)})
		}

		ordinary := frontCall(declared)
		ordinary.Path = "/a%2Fb/mcp?q=a%20b&c"
		ordinary.Header = http.Header{"Authorization": {"Bearer " + issuer.Token(t, harness.Claims{"sub": "ann"})}}
		response, received := gate.Allows(t, ordinary)
		caller := gate.Toolgate.Decision(response.Header.Get("X-Toolgate-Decision-Id")).Caller
		if response.Status != http.StatusOK || received.Path != ordinary.Path || caller != "ann" {
			t.Errorf("got %d, at the path %q, as %q", response.Status, received.Path, caller)
		}

		wantNothingForged(t, gate)

		otherHost := frontCall(declared)
		otherHost.Host = "tools.example.org:8001"
		otherHost.Header = http.Header{"X-Forwarded-Host": {frontHost}}
		gate.Denies(t, otherHost, http.StatusOK, "no_pack")

		upgrade := request{Method: http.MethodGet, Host: frontHost, Path: "/v1/responses", Header: http.Header{
			"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Key": {"dG9vbGdhdGUgcmVjaXBlcw=="},
		}}
		if refused := gate.Proxy.Send(t, upgrade); refused.Status != http.StatusUpgradeRequired {
			t.Errorf("an upgrade got %+v", refused)
		}

		gate.Toolgate.Kill()
		if down := gate.Proxy.Send(t, frontCall(declared)); down.Status != http.StatusBadGateway && down.Status != http.StatusServiceUnavailable {
			t.Errorf("with toolgate down, got %+v", down)
		}
		gate.WantNothingUpstream(t)
	})
}

func wantNothingForged(t *testing.T, gate *harness.Gate) {
	t.Helper()
	call := frontCall(declared)
	call.Header = http.Header{"X-Forwarded-Client-Cert": {"URI=spiffe://example.org/forged"}}
	for _, name := range []string{
		"X-Toolgate-Verdict", "X-Toolgate-Decision-Id", "X-Toolgate-Caller", "X-Toolgate-Pack", "X_Toolgate_Verdict",
		"X-Forwarded-User", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip", "Forwarded",
	} {
		call.Header[name] = []string{"forged"}
	}
	response, received := gate.Allows(t, call)
	decided := gate.Toolgate.Decision(response.Header.Get("X-Toolgate-Decision-Id"))
	if seen := fmt.Sprint(received.Header, response.Header, decided); strings.Contains(seen, "forged") {
		t.Errorf("a client's header was believed or passed on: %s", seen)
	}
}

func TestARecipePassesEachEventAsItComes(t *testing.T) {
	onEachFront(t, func(t *testing.T, front harness.Front) {
		events := make(chan string, 1)
		var hasLeft atomic.Bool
		gate := startBehind(t, front, harness.NewIssuer(t), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			defer hasLeft.Store(true)
			for {
				select {
				case text := <-events:
					flushEvents(w, textDelta(text))
				case <-r.Context().Done():
					return
				}
			}
		}))
		events <- "first"
		stream := gate.Proxy.Open(t, request{Host: frontHost, Body: offer(declared)})
		stream.Await("first")
		time.Sleep(*frontSilence)
		for _, text := range []string{"second", "third"} {
			events <- text
			stream.Await(text)
		}
		stream.Close()
		harness.Eventually(t, "the server's request to end with its client", func() bool {
			if front == harness.HAProxy && len(events) == 0 { // it notices only when it writes
				events <- "unread"
			}
			return hasLeft.Load()
		})
	})
}

// A test cannot wait for toolgate's limit on silence, so this reads the recipes. Caddy has no limit unless it is given one.
func TestARecipeOutwaitsToolgate(t *testing.T) {
	for file, settings := range map[string][]string{
		"nginx/toolgate.conf": {"proxy_read_timeout"},
		"haproxy/haproxy.cfg": {"timeout client", "timeout server"},
	} {
		for _, setting := range settings {
			match := regexp.MustCompile(`(?m)^ *` + setting + ` (\w+)`).FindStringSubmatch(harness.ReadFile(t, harness.Path("deploy", file)))
			if match == nil {
				t.Fatalf("%s has no %s", file, setting)
			}
			limit, err := time.ParseDuration(match[1])
			if err != nil || limit <= proxy.DefaultUpstreamTimeout {
				t.Errorf("%s has %q", file, match[0])
			}
		}
	}
	if regexp.MustCompile(`(?m)^[^#\n]*timeout`).MatchString(harness.ReadFile(t, harness.Path("deploy", "caddy", "Caddyfile"))) {
		t.Error("the Caddyfile has a timeout")
	}
}

// The front's upstream is the test's own, and acts as a toolgate that fails once it has passed a call on.
func TestARecipeSendsNoRequestTwice(t *testing.T) {
	twoReplicas := map[harness.Front]harness.Edit{
		harness.Nginx:   {Pattern: `(server 127\S+);`, With: "${1} max_fails=0; ${1} max_fails=0;"},
		harness.Caddy:   {Pattern: `reverse_proxy (\S+)`, With: "${0} ${1}"},
		harness.HAProxy: {Pattern: `server toolgate1 (\S+)`, With: "${0}\n    server toolgate2 ${1}"},
	}
	onEachFront(t, func(t *testing.T, front harness.Front) {
		replicas := harness.StartUpstream(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch r.URL.Path {
			case "/dies":
				panic(http.ErrAbortHandler)
			case "/fails":
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}))
		client := front.Start(t, replicas.Address, twoReplicas[front])
		for _, call := range []request{
			{Path: "/dies", Body: "{}"},
			{Path: "/fails", Body: "{}"},
			{Path: "/dies", Header: http.Header{"Idempotency-Key": {"1"}}},
			{Path: "/dies", Method: http.MethodGet},
			{Path: "/dies", Method: http.MethodDelete},
		} {
			for range 4 { // leaves connections to reuse
				client.Send(t, request{Path: "/works", Body: "{}", Header: http.Header{"X-Forwarded-Proto": {"https"}}})
			}
			earlier := replicas.Take()
			if len(earlier) != 4 || !slices.Equal(earlier[0].Header["X-Forwarded-Proto"], []string{"http"}) {
				t.Fatalf("want four requests with the true scheme, got %+v", earlier)
			}
			response := client.Send(t, call)
			if sent := len(replicas.Take()); sent != 1 || response.Status < http.StatusInternalServerError {
				t.Errorf("%+v was sent %d times, and got %d", call, sent, response.Status)
			}
		}
	})
}
