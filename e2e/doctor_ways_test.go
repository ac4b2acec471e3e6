package e2e_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestDoctorNamesTheWay(t *testing.T) {
	t.Parallel()
	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		for _, pack := range []string{doctorPack, doctorShadowPack} {
			gate := way.Start(t, harness.Serve{Pack: harness.WritePack(t, pack)}, doctorUpstream)
			examine(t, gate, "/v1/messages", 0, string(way)+"\n", seesLarge, seesResponses)
		}
	})
}

func TestDoctorGivesTheCuresOfExtProcAlone(t *testing.T) {
	t.Parallel()
	smallBuffer := harness.Edit{Pattern: `(?m)^      per_connection_buffer_limit_bytes: \d+\n(      filter_chains)`, With: "${1}"}
	gate := aloneGate(t, doctorPack, doctorUpstream)
	for name, c := range map[string]struct {
		edit harness.Edit
		cure string
	}{
		"no request body":  {harness.Set("request_body_mode", "NONE"), "request_body_mode: BUFFERED"},
		"streamed request": {harness.Set("request_body_mode", "STREAMED"), "request_body_mode: BUFFERED"},
		"small buffer":     {smallBuffer, "the listener's per_connection_buffer_limit_bytes"},
		"no response":      {harness.Set("response_header_mode", "SKIP"), "response_header_mode: SEND"},
		"no response body": {harness.Set("response_body_mode", "NONE"), "response_body_mode: FULL_DUPLEX_STREAMED"},
	} {
		t.Run(name, func(t *testing.T) {
			gate.Proxy = harness.StartExtProcAlone(t, gate.Toolgate.GRPC, gate.Upstream.Address, c.edit)
			output := examine(t, gate, "/v1/messages", 1, "ext_proc alone", c.cure)
			if strings.Count(output, "FAULT") != 1 || strings.Contains(output, "with_request_body") {
				t.Errorf("want one fault, and no cure for ext_authz, got:\n%s", output)
			}
		})
	}
}
