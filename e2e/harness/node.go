package harness

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

// nodeModules returns the folder that has e2e/node/package.json's packages.
// Without it the test ends as it does without a Program.
func nodeModules(t testing.TB) string {
	t.Helper()
	path := Path(".tools", "node", "node_modules")
	if _, err := os.Stat(path); err != nil {
		missing(t, "the tests' npm packages are missing: run `make test` (%v)", err)
	}
	return path
}

// Node returns the command line that runs a script of e2e/node. Node looks for
// packages beside a script, so it runs a copy that has them there.
func Node(t testing.TB, script string, args ...string) []string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(Path("e2e", "node"))))
	must(t, os.Symlink(nodeModules(t), filepath.Join(dir, "node_modules")))
	return append([]string{Program(t, "node"), filepath.Join(dir, script)}, args...)
}

// Everything returns the command line of MCP's reference server. The transport
// is "stdio", "streamableHttp" or "sse".
func Everything(t testing.TB, transport string) []string {
	t.Helper()
	script := filepath.Join(nodeModules(t), "@modelcontextprotocol", "server-everything", "dist", "index.js")
	return []string{Program(t, "node"), script, transport}
}

// StartEverything runs the reference server, and returns a handler that passes
// requests on to it. "streamableHttp" serves /mcp, and "sse" serves /sse.
func StartEverything(t testing.TB, transport string) http.Handler {
	t.Helper()
	// Given a port, the server would listen on every interface.
	dir, err := os.MkdirTemp("", "mcp") //nolint:usetesting // A socket's path must be short.
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	socket := filepath.Join(dir, "socket")
	Command{Args: Everything(t, transport), Env: []string{"PORT=" + socket}}.Start(t).Says(socket, 1)

	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.Transport = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}
	return proxy
}
