package harness

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The shipped file has no admin listener. This one tells which port the kernel chose.
const adminListener = `admin: {address: {socket_address: {address: 127.0.0.1, port_value: 0}}}`

// StartEnvoy runs envoy/envoy.yaml between the given host:port addresses, and
// returns once it takes requests.
func StartEnvoy(t testing.TB, toolgate, upstream string, edits ...Edit) *Proxy {
	t.Helper()
	return startEnvoy(t, "envoy.yaml", toolgate, upstream, edits)
}

// StartExtProcAlone is [StartEnvoy] with envoy/ext-proc.yaml.
func StartExtProcAlone(t testing.TB, toolgate, upstream string, edits ...Edit) *Proxy {
	t.Helper()
	return startEnvoy(t, "ext-proc.yaml", toolgate, upstream, edits)
}

func startEnvoy(t testing.TB, shipped, toolgate, upstream string, edits []Edit) *Proxy {
	t.Helper()
	addresses := []Edit{move(t, 10000, "127.0.0.1:0"), move(t, 9001, toolgate), move(t, 8080, upstream)}
	config := Edited(t, Path("envoy", shipped), append(addresses, edits...)...)
	dir := WriteFiles(t, map[string]string{"envoy.yaml": config})
	process := Command{Dir: dir, Args: []string{
		Program(t, "envoy"), "--config-path", "envoy.yaml", "--config-yaml", adminListener,
		"--admin-address-path", "admin", "--disable-hot-restart", "--concurrency", "1", "--log-level", "warn",
	}}.Start(t)

	var admin Client
	process.Await("Envoy's admin address", func() bool {
		address, err := os.ReadFile(filepath.Join(dir, "admin"))
		admin.Address = string(address)
		return err == nil && admin.Address != ""
	})
	process.Await("Envoy to be ready", func() bool {
		return admin.Send(t, Request{Method: http.MethodGet, Path: "/ready"}).Status == http.StatusOK
	})
	listener := admin.Send(t, Request{Method: http.MethodGet, Path: "/listeners"}).Body // name::host:port
	_, address, _ := strings.Cut(strings.TrimSpace(listener), "::")
	return &Proxy{process, Client{address}, admin}
}

func move(t testing.TB, shippedPort int, to string) Edit {
	t.Helper()
	if path, isSocket := strings.CutPrefix(to, "unix:"); isSocket {
		return Edit{fmt.Sprintf(`socket_address: \{address: [0-9.]+, port_value: %d\}`, shippedPort), fmt.Sprintf("pipe: {path: %q}", path)}
	}
	host, port, err := net.SplitHostPort(to)
	must(t, err)
	return Edit{
		fmt.Sprintf(`address: [0-9.]+, port_value: %d\b`, shippedPort),
		fmt.Sprintf("address: %s, port_value: %s", host, port),
	}
}
