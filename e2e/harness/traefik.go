package harness

import (
	"net"
	"net/http"
	"os"
	"testing"
)

// StartTraefik runs deploy/traefik between the given host:port addresses, and
// returns once it asks toolgate. The edits apply to routes.yaml.
func StartTraefik(t testing.TB, toolgate, upstream string, edits ...Edit) *Proxy {
	t.Helper()
	addresses := []Edit{{`127\.0\.0\.1:9002/`, toolgate + "/"}, {`127\.0\.0\.1:8080\n`, upstream + "\n"}}
	dir := WriteFiles(t, map[string]string{
		"routes.yaml":  Edited(t, Path("deploy", "traefik", "routes.yaml"), append(addresses, edits...)...),
		"traefik.yaml": Edited(t, Path("deploy", "traefik", "traefik.yaml"), Set("address", "127.0.0.1:0")),
	})

	// Traefik cannot tell which port it got, so it is handed a socket as systemd would.
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	socket, err := listener.File()
	must(t, err)
	process := Command{
		Args:  []string{"sh", "-c", `LISTEN_PID=$$ exec "$0" --configfile traefik.yaml >&2`, Program(t, "traefik")},
		Env:   []string{"LISTEN_FDS=1", "LISTEN_FDNAMES=agents"},
		Files: []*os.File{socket},
		Dir:   dir,
	}.Start(t)
	must(t, socket.Close())
	must(t, listener.Close())

	proxy := &Proxy{Process: process, Client: Client{listener.Addr().String()}}
	// Until the routes are loaded, all is 404. After that, broken JSON stops at toolgate.
	process.Await("Traefik's routes", func() bool {
		return proxy.Send(t, Request{Body: "{"}).Status != http.StatusNotFound
	})
	return proxy
}
