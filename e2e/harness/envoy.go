package harness

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// Edit changes a copy of an Envoy configuration. Pattern is a regular
// expression that must match exactly once, so that no test goes on passing
// against a setting that it failed to change. With may use ${1}.
type Edit struct{ Pattern, With string }

// Set gives a key that has a line of its own another value.
func Set(key, value string) Edit {
	return Edit{`(?m)^( *` + key + `:) .*$`, "${1} " + value}
}

// Before adds one line of YAML as the sibling of a key.
func Before(key, line string) Edit {
	return Edit{`(?m)^( *)` + key + `:`, "${1}" + line + "\n${0}"}
}

// Envoy is a running Envoy.
type Envoy struct {
	*Process
	Client
}

// The shipped file has no admin listener. This one tells which port the kernel chose.
const adminListener = `admin: {address: {socket_address: {address: 127.0.0.1, port_value: 0}}}`

// StartEnvoy runs envoy/envoy.yaml between the given host:port addresses, and
// returns once it takes requests.
func StartEnvoy(t testing.TB, toolgate, upstream string, edits ...Edit) *Envoy {
	t.Helper()
	addresses := []Edit{move(t, 10000, "127.0.0.1:0"), move(t, 9001, toolgate), move(t, 8080, upstream)}
	config := ReadFile(t, Path("envoy", "envoy.yaml"))
	for _, edit := range append(addresses, edits...) {
		config = edit.apply(t, config)
	}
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
	return &Envoy{process, Client{address}}
}

func move(t testing.TB, shippedPort int, to string) Edit {
	t.Helper()
	host, port, err := net.SplitHostPort(to)
	must(t, err)
	return Edit{
		fmt.Sprintf(`address: [0-9.]+, port_value: %d\b`, shippedPort),
		fmt.Sprintf("address: %s, port_value: %s", host, port),
	}
}

func (e Edit) apply(t testing.TB, config string) string {
	t.Helper()
	pattern := regexp.MustCompile(e.Pattern)
	if n := len(pattern.FindAllString(config, -1)); n != 1 {
		t.Fatalf("%s matches the Envoy configuration %d times, want once", e.Pattern, n)
	}
	return pattern.ReplaceAllString(config, e.With)
}
