package cluster_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"testing"
)

// What follows stands in for a pod's iptables rules. A connection is taken to the
// sidecar's own port, and a PROXY line tells the sidecar where it was going.
const (
	sidecarOutbound = "15001"
	sidecarInbound  = "15006"
	// sidecarSource is the address from which a sidecar connects to its own pod.
	sidecarSource = "127.0.0.6"
)

// sidecarRedirects makes one pod's Envoy listen on the pod's address alone, as the pods
// share a network namespace, and makes a sidecar read the PROXY line.
const sidecarRedirects = `
apiVersion: networking.istio.io/v1alpha3
kind: EnvoyFilter
metadata: {name: %[1]s-redirect, namespace: %[1]s, labels: {fixture: "true"}}
spec:
  configPatches:
    - applyTo: LISTENER
      match: {context: GATEWAY}
      patch: &own
        operation: MERGE
        value: {address: {socket_address: {address: %[2]s}}}
    - {applyTo: LISTENER, match: &in {listener: {name: virtualInbound}}, patch: *own}
    - {applyTo: LISTENER, match: &out {listener: {name: virtualOutbound}}, patch: *own}
    - applyTo: LISTENER_FILTER
      match: {listener: {name: virtualInbound, listenerFilter: envoy.filters.listener.original_dst}}
      patch:
        operation: INSERT_AFTER
        value: &line
          name: envoy.filters.listener.proxy_protocol
          typed_config: {"@type": type.googleapis.com/envoy.extensions.filters.listener.proxy_protocol.v3.ProxyProtocol}
    - {applyTo: LISTENER_FILTER, match: *out, patch: {operation: ADD, value: *line}}
`

func dialSidecar(sidecar, source, destination string) (net.Conn, error) {
	from, fromErr := netip.ParseAddrPort(source)
	to, toErr := netip.ParseAddrPort(destination)
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, err
	}
	conn, err := net.Dial("tcp", sidecar)
	if err != nil {
		return nil, err
	}
	_, err = fmt.Fprintf(conn, "PROXY TCP4 %s %s %d %d\r\n", from.Addr(), to.Addr(), from.Port(), to.Port())
	return conn, err
}

// redirectInbound takes connections at address. Those of the pod's sidecar go on to
// the application, and all others to the sidecar.
func redirectInbound(t *testing.T, address, pod, application string) {
	t.Helper()
	sidecarRelay(t, address, func(source string) (net.Conn, error) {
		if host, _, _ := net.SplitHostPort(source); host == sidecarSource {
			return net.Dial("tcp", application)
		}
		_, port, _ := net.SplitHostPort(address)
		return dialSidecar(net.JoinHostPort(pod, sidecarInbound), source, net.JoinHostPort(pod, port))
	})
}

// redirectOutbound returns an address at which the pod's application reaches destination.
func redirectOutbound(t *testing.T, pod, destination string) string {
	t.Helper()
	return sidecarRelay(t, "127.0.0.1:0", func(string) (net.Conn, error) {
		return dialSidecar(net.JoinHostPort(pod, sidecarOutbound), net.JoinHostPort(pod, "40000"), destination)
	})
}

// sidecarRelay joins each connection at address to one that dial opens, and returns where it listens.
func sidecarRelay(t *testing.T, address string, dial func(source string) (net.Conn, error)) string {
	t.Helper()
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	sidecarServe(t, listener, dial)
	return listener.Addr().String()
}

func sidecarServe(t *testing.T, listener net.Listener, dial func(source string) (net.Conn, error)) {
	t.Helper()
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go sidecarRelayOne(client, dial)
		}
	}()
}

// sidecarRelayOne reports no error: each shows as a closed connection, as on a network.
func sidecarRelayOne(client net.Conn, dial func(source string) (net.Conn, error)) {
	defer func() { _ = client.Close() }()
	server, err := dial(client.RemoteAddr().String())
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
