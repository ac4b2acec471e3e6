package e2e_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const resultPack = `
routes: [{path: "/tools/{tool}", api: rest}]
policy:
  tool-validation: {declared_tools: [get_weather]}
  result-validation: {schemas: {get_weather: {type: object}}}
`

func TestOnlyEnvoyCanProveThatACallNeverRan(t *testing.T) {
	t.Parallel()
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, resultPack)})
	listening := harness.StartUpstream(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.Header.Get("X-Fault") {
		case "reset":
			panic(http.ErrAbortHandler)
		case "timeout":
			<-r.Context().Done()
		default:
			http.Error(w, "no healthy upstream", http.StatusServiceUnavailable)
		}
	})).Address
	closed := harness.ClosedAddress(t)
	unhealthy := harness.Edit{Pattern: `(?s)(cluster_name: upstream\n *endpoints:).*`, With: "${1} []\n"}
	full := harness.Edit{Pattern: `(?s)(name: upstream\n *type: STATIC.*?circuit_breakers:) \*limits`, With: "${1} {thresholds: [{max_pending_requests: 0}]}"}
	for fault, c := range map[string]struct {
		upstream string
		edits    []harness.Edit
		status   int
		effect   string
	}{
		"refused":   {closed, nil, http.StatusServiceUnavailable, "impossible"},
		"unhealthy": {closed, []harness.Edit{unhealthy}, http.StatusServiceUnavailable, "impossible"},
		"overflow":  {listening, []harness.Edit{full}, http.StatusServiceUnavailable, "impossible"},
		"retried":   {closed, []harness.Edit{onRoute("retry_policy: {retry_on: 5xx}")}, http.StatusServiceUnavailable, "unknown"},
		"reset":     {listening, nil, http.StatusServiceUnavailable, "unknown"},
		"timeout":   {listening, []harness.Edit{{Pattern: `timeout: 0s`, With: "timeout: 0.2s"}}, http.StatusGatewayTimeout, "unknown"},
		"imitated":  {listening, nil, http.StatusServiceUnavailable, "unknown"},
	} {
		t.Run(fault, func(t *testing.T) {
			proxy := harness.StartEnvoy(t, toolgate.GRPC, c.upstream, c.edits...)
			response := proxy.Send(t, request{Path: "/tools/get_weather", Body: "{}", Header: http.Header{"X-Fault": {fault}}})
			if response.Status != c.status || response.Header.Get("X-Toolgate-Effect") != c.effect {
				t.Errorf("want %d and the effect %s, got %+v", c.status, c.effect, response)
			}
		})
	}
}

func TestRouteThatRetriesRunsAnEffectOnce(t *testing.T) {
	t.Parallel()
	s := openShop(t, onRoute("retry_policy: {retry_on: 5xx, num_retries: 2}"))
	for tool, want := range map[string]int{"quote": 3, "pay": 1, "pay_limited": 1} {
		t.Run(tool, func(t *testing.T) {
			p := s.payment(t, "rest", tool)
			if response := p.send("503"); s.till.runsOf(p.Order) != want {
				t.Errorf("want %d runs, got %d and %+v", want, s.till.runsOf(p.Order), response)
			}
		})
	}
}

// A client that Envoy takes for internal can ask for 204 in place of 504.
func TestTimeoutAnsweredWith204IsNoResult(t *testing.T) {
	t.Parallel()
	s := openShop(t, harness.Before("use_remote_address", "internal_address_config: {cidr_ranges: [{address_prefix: 127.0.0.1, prefix_len: 32}]}"))
	p := s.payment(t, "rest", "pay_safely")
	sent := p.request("", "hold")
	sent.Header.Set("X-Envoy-Upstream-Rq-Timeout-Ms", "100")
	sent.Header.Set("X-Envoy-Upstream-Rq-Timeout-Alt-Response", "1")
	if response := s.Proxy.Send(t, sent); response.Status != http.StatusNoContent || effectOf(response) != "unknown" {
		t.Errorf("want 204 and the effect unknown, got %+v", response)
	}
}
