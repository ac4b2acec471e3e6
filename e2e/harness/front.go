package harness

import (
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"testing"
)

// A Front is a proxy with a recipe in deploy, whose upstream is toolgate's built-in proxy.
type Front string

// The fronts, each by the name of its program.
const (
	Nginx   Front = "nginx"
	Caddy   Front = "caddy"
	HAProxy Front = "haproxy"
)

// nginxMain stands for the nginx.conf of a system, which includes the recipe. Its argument is a folder.
const nginxMain = `
daemon off;
master_process off;
user root; # ignored for any other user, and the default group may not exist
pid %[1]s/pid;
events {}
http {
  access_log off;
  client_body_temp_path %[1]s;
  proxy_temp_path %[1]s;
  fastcgi_temp_path %[1]s;
  uwsgi_temp_path %[1]s;
  scgi_temp_path %[1]s;
  include %[1]s/recipe;
}
`

// caddyMain keeps Caddy on loopback, and without its admin port.
const caddyMain = `{
	admin off
	default_bind 127.0.0.1
}
import recipe
`

// Start runs the front's recipe, after the edits, before toolgate's host:port.
func (f Front) Start(t testing.TB, toolgate string, edits ...Edit) *Proxy {
	t.Helper()
	binary, err := filepath.EvalSymlinks(Program(t, string(f))) // a wrapper finds its files by its own path
	must(t, err)
	address := ReservedAddress(t)
	_, port, err := net.SplitHostPort(address)
	must(t, err)
	dir := t.TempDir()
	main := filepath.Join(dir, "main")
	recipe := filepath.Join(dir, "recipe")

	var file string
	var listen Edit
	var args []string
	switch f {
	case Nginx:
		file = "toolgate.conf"
		listen = Edit{`listen 8000`, "listen " + address}
		args = []string{binary, "-e", "stderr", "-c", main}
		Replace(t, main, fmt.Sprintf(nginxMain, dir))
	case Caddy:
		file = "Caddyfile"
		listen = Edit{`:8000`, ":" + port}
		args = []string{binary, "run", "--adapter", "caddyfile", "--config", main}
		Replace(t, main, caddyMain)
	case HAProxy:
		file = "haproxy.cfg"
		listen = Edit{`bind :8000`, "bind " + address}
		args = []string{binary, "-db", "-f", recipe}
	}
	moves := []Edit{listen, {`(?m)^([^#\n]*)127\.0\.0\.1:10000`, "${1}" + toolgate}}
	Replace(t, recipe, Edited(t, Path("deploy", string(f), file), slices.Concat(moves, edits)...))

	process := Command{Args: args, Env: []string{"XDG_DATA_HOME=" + dir, "XDG_CONFIG_HOME=" + dir}}.Start(t)
	process.Await("its port", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return &Proxy{Process: process, Client: Client{address}}
}
