package e2e_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	doctorRequestsPack = "pack: {name: requests}\npolicy: {tool-validation: {declared_tools: ['*']}}\n"
	doctorRules        = "policy: {tool-security: {blocked_patterns: [secret]}}\n"
	doctorPack         = "pack: {name: both}\n" + doctorRules
	doctorShadowPack   = "pack: {name: both, mode: shadow}\n" + doctorRules

	seesLarge     = "ok     toolgate sees a whole body of 2097152 bytes"
	seesResponses = "ok     toolgate sees responses"
)

var noForwarding = harness.Edit{Pattern: `(?s) *metadata_options:\n.*?untyped: [^\n]*\n`}

// doctorUpstream answers with the status that the path names, and a body.
var doctorUpstream = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/405" {
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
	_, _ = io.WriteString(w, `{"ok":true}`)
})

func doctorGate(t *testing.T, pack string, edits ...harness.Edit) *harness.Gate {
	t.Helper()
	return harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, pack)}, doctorUpstream, edits...)
}

// examine runs doctor, and checks that nothing which reached the upstream could start any work.
func examine(t *testing.T, gate *harness.Gate, path string, status int, mentions ...string) string {
	t.Helper()
	command := harness.Command{Args: []string{harness.Binary(t), "doctor", "--timeout", "1m", "--url", "http://" + gate.Proxy.Address + path}}
	output := command.Run(t, status)
	harness.WantMentions(t, output, mentions...)
	for _, got := range gate.Upstream.Take() {
		if got.Method != http.MethodOptions || json.Valid([]byte(got.Body)) {
			t.Errorf("the upstream got a %s, with %.40q", got.Method, got.Body)
		}
	}
	return output
}

func TestDoctorFindsTheShippedEnvoyHealthy(t *testing.T) {
	t.Parallel()
	// No probe has a token, so the keys are never needed.
	issuer := "identity: {required: true, jwt: {issuer: i, audience: a, jwks: 'http://" + harness.ClosedAddress(t) + "'}}\n"
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		for name, pack := range map[string]string{"enforced": doctorPack, "shadow": doctorShadowPack, "identity": doctorPack + issuer} {
			t.Run(name, func(t *testing.T) {
				gate := doctorGate(t, pack, edits...)
				examine(t, gate, "/v1/chat/completions", 0, `pack "both"`, seesLarge, seesResponses)
				examine(t, gate, "/405", 0, seesLarge, seesResponses)
				gate.Proxy = harness.StartEnvoy(t, gate.Toolgate.GRPC, harness.ClosedAddress(t), edits...)
				examine(t, gate, "/mcp", 0, seesLarge, seesResponses)
			})
		}
	})
}

func TestDoctorNamesEnvoysFault(t *testing.T) {
	t.Parallel()
	noExtAuthz := harness.Edit{Pattern: `(?s)- name: envoy.filters.http.ext_authz\n.*?(- name: envoy.filters.http.router\n)`, With: "${1}"}
	limit := func(bytes string) harness.Edit { return harness.Set("max_request_bytes", bytes) }
	packs := []*harness.Gate{doctorGate(t, doctorPack), doctorGate(t, doctorShadowPack)}
	for name, c := range map[string]struct {
		edits    []harness.Edit
		mentions []string
	}{
		"neither filter":   {[]harness.Edit{harness.NoExtProc, noExtAuthz}, []string{"toolgate is not asked", "ext_authz", "CUSTOM", "SecurityPolicy", "forwardAuth"}},
		"no ext_authz":     {[]harness.Edit{noExtAuthz}, []string{"toolgate is not asked", "add the envoy.filters.http.ext_authz filter"}},
		"no request body":  {[]harness.Edit{noBody}, []string{"no request body", "with_request_body", "includeRequestBodyInCheck", "bodyToExtAuth"}},
		"partial bodies":   {[]harness.Edit{partialBody, limit("8192")}, []string{"8192 bytes of 2097152", "allow_partial_message", "allowPartialMessage"}},
		"small buffer":     {[]harness.Edit{limit("1048576")}, []string{"raise with_request_body.max_request_bytes", "bodyToExtAuth.maxRequestBytes"}},
		"no ext_proc":      {[]harness.Edit{harness.NoExtProc}, []string{seesLarge, "there is no ext_proc", "EnvoyFilter", "EnvoyExtensionPolicy"}},
		"no forwarding":    {[]harness.Edit{noForwarding}, []string{seesLarge, "no ticket", "forwarding_namespaces", "accessibleNamespaces"}},
		"no response body": {[]harness.Edit{harness.Set("response_body_mode", "NONE")}, []string{seesLarge, "response_body_mode: FULL_DUPLEX_STREAMED"}},
		"ext_proc is down": {[]harness.Edit{harness.ResponsesTo(t, harness.ClosedAddress(t))}, []string{"cannot reach toolgate"}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, gate := range packs {
				gate.Proxy = harness.StartEnvoy(t, gate.Toolgate.GRPC, gate.Upstream.Address, c.edits...)
				for _, path := range []string{"/v1/messages", "/405"} {
					if output := examine(t, gate, path, 1, c.mentions...); strings.Count(output, "FAULT") != 1 {
						t.Errorf("want one fault, got:\n%s", output)
					}
				}
			}
		})
	}
}

func TestDoctorGoesByThePack(t *testing.T) {
	t.Parallel()
	pack := doctorRequestsPack + "match: {paths: ['/v1/*']}\nroutes: [{path: /v1/open, api: none}]\n"
	serve := harness.Serve{Pack: harness.WritePack(t, pack)}
	gate := harness.StartGate(t, serve, doctorUpstream, harness.NoExtProc)
	examine(t, gate, "/v1/messages", 0, seesLarge, "with ext_proc a model's calls would be too")
	examine(t, harness.StartGate(t, serve, doctorUpstream), "/v1/messages", 0, "judges a model's calls by name")
	examine(t, gate, "/v1/open", 1, "api: none")
	examine(t, gate, "/other", 1, "no single pack")
	gate.Toolgate.Kill()
	examine(t, gate, "/v1/messages", 1, "HTTP 503", "cannot reach toolgate")

	serve.Flags = []string{"--max-body", "1MiB"}
	examine(t, harness.StartGate(t, serve, doctorUpstream), "/v1/messages", 1, "raise --max-body")
}

func TestDoctorThroughTraefik(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		pack    string
		edits   []harness.Edit
		status  int
		mention string
	}{
		"shipped":       {doctorRequestsPack, nil, 0, seesLarge},
		"shadow":        {strings.Replace(doctorRequestsPack, "requests", "requests, mode: shadow", 1), nil, 0, seesLarge},
		"no middleware": {doctorRequestsPack, []harness.Edit{{Pattern: `middlewares: \[toolgate\]`}}, 1, "add the forwardAuth middleware"},
		"no body":       {doctorRequestsPack, []harness.Edit{harness.Set("forwardBody", "false")}, 1, "set forwardBody: true"},
		"small buffer":  {doctorRequestsPack, []harness.Edit{harness.Set("maxBodySize", "65536")}, 1, "raise maxBodySize"},
		"responses":     {doctorPack, nil, 1, "forward-auth shows toolgate none"},
	} {
		t.Run(name, func(t *testing.T) {
			harness.Program(t, "traefik")
			toolgate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, c.pack), Flags: []string{"--http", "127.0.0.1:0"}})
			gate := &harness.Gate{Toolgate: toolgate, Upstream: harness.StartUpstream(t, doctorUpstream)}
			gate.Proxy = harness.StartTraefik(t, toolgate.Address("http"), gate.Upstream.Address, c.edits...)
			gate.Upstream.Take() // the harness's own request
			examine(t, gate, "/mcp", c.status, c.mention)
		})
	}
}
