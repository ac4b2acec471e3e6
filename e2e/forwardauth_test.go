package e2e_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var toolRoutes = addToPack(`routes: [{path: "/tools/{tool}", api: rest}, {path: /dispatch, api: call}, {path: /open, api: none}]`)

func (d *desk) behindTraefik(t *testing.T, edits ...harness.Edit) *desk {
	t.Helper()
	d.Proxy = harness.StartTraefik(t, d.Toolgate.Address("http"), d.Upstream.Address, edits...)
	return d
}

// behindEnvoyOverHTTP changes the shipped configuration as the manual says.
func (d *desk) behindEnvoyOverHTTP(t *testing.T) *desk {
	t.Helper()
	manual := harness.ReadFile(t, harness.Path("docs", "forward-auth.md"))
	service := regexp.MustCompile(`(?ms)^http_service:.*?\n\x60`).FindString(manual)
	service = strings.ReplaceAll(strings.TrimSuffix(service, "\n`"), "\n", "\n${1}")
	d.Proxy = harness.StartEnvoy(t, d.Toolgate.Address("http"), d.Upstream.Address,
		harness.NoExtProc,
		harness.Edit{Pattern: `(?ms)^( *)grpc_service:.*?timeout: 10s$`, With: "${1}" + service},
		harness.Edit{Pattern: `http2_protocol_options`, With: "http_protocol_options"})
	return d
}

func TestTraefik(t *testing.T) {
	t.Parallel()
	d := openDesk(t, deskOptions{packEdits: []harness.Edit{toolRoutes}}).behindTraefik(t)
	enforcesByForwardAuth(t, d)

	t.Run("past maxBodySize", func(t *testing.T) {
		d.wantRefusedByProxy(t, sample(t, "valid").rpc(t)+strings.Repeat(" ", 4<<20), http.StatusUnauthorized)
	})
	t.Run("toolgate is down", func(t *testing.T) {
		d.Toolgate.Kill()
		d.wantRefusedByProxy(t, sample(t, "valid").rpc(t), http.StatusInternalServerError)
	})
}

func TestTraefikThatWithholdsTheBody(t *testing.T) {
	t.Parallel()
	d := openDesk(t, deskOptions{serverFlags: plainServer}).behindTraefik(t, harness.Set("forwardBody", "false"))
	call := mcpPost(d.token(t, "editor", sendScope), sample(t, "undeclared-tool").rpc(t))
	d.Denies(t, call, http.StatusInternalServerError, "body_unavailable", "forwardBody")
}

func TestTraefikNamesThePack(t *testing.T) {
	t.Parallel()
	d := openDesk(t, deskOptions{packEdits: []harness.Edit{addToPack("match: {hosts: [elsewhere.test]}")}})
	d.behindTraefik(t, harness.Edit{Pattern: `hosts=any\n`, With: "hosts=any&pack=briefings\n"})
	call := mcpPost(d.token(t, "editor", sendScope), sample(t, "undeclared-tool").rpc(t))
	call.Path += "?pack=other"
	d.Denies(t, call, http.StatusForbidden, "undeclared_tool")
}

func TestEnvoyOverHTTP(t *testing.T) {
	t.Parallel()
	d := openDesk(t, deskOptions{packEdits: []harness.Edit{toolRoutes}}).behindEnvoyOverHTTP(t)
	enforcesByForwardAuth(t, d)
}

func TestEnvoyOverHTTPHidesA5xx(t *testing.T) {
	t.Parallel()
	noKeys := harness.Set("jwks", "http://"+harness.StartUpstream(t, http.NotFoundHandler()).Address)
	d := openDesk(t, deskOptions{packEdits: []harness.Edit{noKeys}}).behindEnvoyOverHTTP(t)
	d.wantRefusedByProxy(t, sample(t, "valid").rpc(t), http.StatusServiceUnavailable)
	harness.Eventually(t, "the code in the log", func() bool { return strings.Contains(d.Toolgate.Stdout(), "identity_unavailable") })
}

func (d *desk) wantRefusedByProxy(t *testing.T, body string, status int) {
	t.Helper()
	if response := d.Proxy.Send(t, mcpPost(d.token(t, "editor", sendScope), body)); response.Status != status {
		t.Errorf("want %d, got %+v", status, response)
	}
	d.WantNothingUpstream(t)
}
