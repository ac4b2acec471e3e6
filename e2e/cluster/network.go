package cluster

import (
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var addressesGiven atomic.Int32

// NewAddress returns an IP address that nothing has had yet. It is outside
// 127.0.0.0/8, which Kubernetes refuses for an endpoint.
func NewAddress(t testing.TB) string {
	t.Helper()
	count := addressesGiven.Add(1)
	ip := fmt.Sprintf("10.244.%d.%d", count/250, count%250+1)
	AddAddress(t, ip)
	return ip
}

// AddAddress makes an IP address local, such as a Service's.
func AddAddress(t testing.TB, ip string) {
	t.Helper()
	requireIsolation(t)
	must(t, run("ip", "address", "replace", ip+"/32", "dev", "lo"))
}

// AddHost makes names resolve to an IP address while the test lasts.
func AddHost(t testing.TB, ip string, names ...string) {
	t.Helper()
	requireIsolation(t)
	hosts := fmt.Sprintf("%s %s\n%s", ip, strings.Join(names, " "), harness.ReadFile(t, "/etc/hosts"))
	dir := harness.WriteFiles(t, map[string]string{"hosts": hosts})
	must(t, run("mount", "--no-mtab", "--bind", filepath.Join(dir, "hosts"), "/etc/hosts"))
	t.Cleanup(func() { must(t, run("umount", "--no-mtab", "--lazy", "/etc/hosts")) })
}

// Forward passes the connections to one host:port on to another. It puts a server
// of the harness, which listens on loopback, on a pod's address.
func Forward(t testing.TB, from, to string) {
	t.Helper()
	requireIsolation(t)
	listener, err := net.Listen("tcp", from)
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client, to)
		}
	}()
}

// relay ends when either side does. The client sees a failure as a closed connection.
func relay(client net.Conn, to string) {
	defer client.Close()
	server, err := net.Dial("tcp", to)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
