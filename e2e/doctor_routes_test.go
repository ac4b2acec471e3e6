package e2e_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestDoctorOnARouteOfCallsCausesNoCallAndNoState(t *testing.T) {
	t.Parallel()
	const pack = `
identity: {anonymous_state: true}
routes: [{path: "/tools/{tool}", api: rest}, {path: /call, api: call}]
policy:
  tool-validation: {declared_tools: [pay]}
  approval: {tools: {pay: {}}}
  idempotency: {tools: {pay: {keep: 1h}}}
`
	token := []string{"TOOLGATE_ADMIN_TOKEN=" + consoleToken}
	serve := harness.Serve{Pack: harness.WritePack(t, pack), Flags: []string{"--admin", "127.0.0.1:0"}, Env: token}
	gate := harness.StartGate(t, serve, doctorUpstream)
	for _, path := range []string{"/tools/pay", "/call"} {
		args := []string{harness.Binary(t), "doctor", "--url", gate.Proxy.URL() + path, "-H", "Content-Type: application/x-www-form-urlencoded"}
		harness.WantMentions(t, harness.Command{Args: args}.Run(t, 0), seesLarge, seesResponses)
		for _, got := range gate.Upstream.Take() {
			if got.Method != http.MethodOptions || got.Body != "" {
				t.Errorf("%s: the upstream got a %s with %d bytes", path, got.Method, len(got.Body))
			}
		}
	}
	for _, list := range [][]string{{"approvals", "pending"}, {"effects", "in_flight"}, {"effects", "unknown"}} {
		args := []string{harness.Binary(t), list[0], "list", "--state", list[1], "--admin", gate.Toolgate.Address("admin")}
		harness.WantMentions(t, harness.Command{Args: args, Env: token}.Run(t, 0), "no "+list[1]+" "+list[0])
	}
}
