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
	retry := harness.Edit{Pattern: `(?m)^( *)timeout: 0s$`, With: "${0}\n${1}retry_policy: {retry_on: 5xx}"}
	for fault, c := range map[string]struct {
		upstream string
		edits    []harness.Edit
		status   int
		effect   string
	}{
		"refused":   {closed, nil, http.StatusServiceUnavailable, "impossible"},
		"unhealthy": {closed, []harness.Edit{unhealthy}, http.StatusServiceUnavailable, "impossible"},
		"retried":   {closed, []harness.Edit{retry}, http.StatusServiceUnavailable, "unknown"},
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
