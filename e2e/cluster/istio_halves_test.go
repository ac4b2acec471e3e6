package cluster_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// istioHalves checks that a denied call does not run, whichever part of a set-up is missing or does not match.
func istioHalves(t *testing.T, m *istioMesh, setUp istioSetUp) {
	t.Helper()
	without := func(kind string) istioCase {
		c := setUp.beside(t, istioCase{})
		c.manifests = slices.DeleteFunc(c.manifests, func(manifest string) bool { return istioJSON(t, manifest).Get("kind").Str == kind })
		return c
	}
	t.Run("without the AuthorizationPolicy", func(t *testing.T) {
		istioMust(t, m.start(t, without("AuthorizationPolicy")).judges(t))
	})
	t.Run("without the EnvoyFilter", func(t *testing.T) {
		istioMust(t, m.start(t, without("EnvoyFilter")).refuses(t, istioCall("run_shell"), http.StatusForbidden, "RBAC"))
	})
	for name, port := range map[string]string{
		"on a TCP port":                 "{name: tcp, port: 80, targetPort: 8080}",
		"on a port that no Service has": "{name: http, port: 80, targetPort: 8081}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Cleanup(func() { m.Apply(t, istioServices) })
			m.Apply(t, strings.Replace(istioServices, "{name: http, port: 80, targetPort: 8080}", port, 1))
			// Without toolgate the call runs, which shows that it is the set-up that stops it.
			for name, c := range map[string]istioCase{"unguarded": {}, "guarded": setUp.beside(t, istioCase{})} {
				t.Run(name, func(t *testing.T) {
					r := m.start(t, c)
					ran := r.runsInPlainText(t, "run_shell")
					if ran != (name == "unguarded") {
						t.Errorf("the denied call ran: %v", ran)
					}
				})
			}
		})
	}
}

// runsInPlainText calls the tool server's pod from outside the mesh, and tells whether the call reached it.
func (r *istioRun) runsInPlainText(t *testing.T, tool string) bool {
	t.Helper()
	return r.toTools.reached(t, &http.Transport{}, "http://"+r.tools.IP+":8080/mcp", tool)
}

// reached makes a call whose connection may be closed, and tells whether it reached the way's upstream.
func (w istioWay) reached(t *testing.T, transport *http.Transport, url, tool string) bool {
	t.Helper()
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(istioCall(tool).Body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := transport.RoundTrip(request)
	if err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		_ = response.Body.Close()
	}
	return len(w.upstream.Take()) > 0
}
