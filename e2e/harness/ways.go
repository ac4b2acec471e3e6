package harness

import (
	"net/http"
	"slices"
	"testing"
)

// A Way is one in which HTTP traffic comes to toolgate.
type Way string

// The ways that show toolgate both requests and responses.
const (
	TwoFilters   Way = "ext_authz with ext_proc"
	ExtProcAlone Way = "ext_proc alone"
	BuiltInProxy Way = "built-in proxy"
)

// OnEachWay runs a test once for each way.
func OnEachWay(t *testing.T, test func(t *testing.T, way Way)) {
	t.Helper()
	for _, way := range []Way{TwoFilters, ExtProcAlone, BuiltInProxy} {
		t.Run(string(way), func(t *testing.T) { test(t, way) })
	}
}

// Start runs toolgate in front of an upstream with the handler, which may be
// nil. The edits are to the way's Envoy configuration, if it has one.
func (w Way) Start(t testing.TB, serve Serve, handler http.Handler, edits ...Edit) *Gate {
	t.Helper()
	upstream := StartUpstream(t, handler)
	if w == BuiltInProxy {
		serve.Flags = slices.Concat(serve.Flags, []string{"--listen", "127.0.0.1:0", "--upstream", "http://" + upstream.Address})
		toolgate := StartToolgate(t, serve)
		return &Gate{toolgate, &Proxy{Process: toolgate.Process, Client: Client{toolgate.Address("proxy")}}, upstream}
	}
	Program(t, "envoy") // Skips before anything is built.
	toolgate := StartToolgate(t, serve)
	if w == ExtProcAlone {
		return &Gate{toolgate, StartExtProcAlone(t, toolgate.GRPC, upstream.Address, edits...), upstream}
	}
	return &Gate{toolgate, StartEnvoy(t, toolgate.GRPC, upstream.Address, edits...), upstream}
}
