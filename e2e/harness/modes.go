package harness

import (
	"fmt"
	"net"
	"testing"
)

// Changes to the ext_proc filter of the shipped Envoy.
var (
	// Buffered is the other set-up that the docs describe.
	Buffered = Set("response_body_mode", "BUFFERED")
	// NoExtProc takes the filter out.
	NoExtProc = Edit{Pattern: `(?s)- name: envoy.filters.http.ext_proc\n.*?(- name: envoy.filters.http.ext_authz\n)`, With: "${1}"}
)

// InEachMode runs a test under the shipped set-up and with [Buffered]. The test
// passes the edits on to Envoy.
func InEachMode(t *testing.T, test func(t *testing.T, edits ...Edit)) {
	t.Helper()
	t.Run("shipped", func(t *testing.T) { test(t) })
	t.Run("buffered", func(t *testing.T) { test(t, Buffered) })
}

// ResponsesTo sends ext_proc's streams to another host:port than the checks.
func ResponsesTo(t testing.TB, address string) Edit {
	t.Helper()
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	const endpoints = "endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: %s, port_value: %s}}}}]}]"
	return Edit{`endpoints: \*toolgate`, fmt.Sprintf(endpoints, host, port)}
}
