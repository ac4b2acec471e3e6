package e2e_test

import (
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// As nginx's manual has it. The arguments are a folder, and the addresses of nginx, toolgate and the upstream.
const stockNginx = `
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
  server {
    listen %[2]s;
    location / {
      auth_request /auth;
      proxy_pass http://%[4]s;
    }
    location = /auth {
      proxy_pass http://%[3]s/authz;
      proxy_pass_request_body off;
      proxy_set_header Content-Length "";
      proxy_set_header X-Original-URI $request_uri;
    }
  }
}
`

const stockCaddy = `{
	admin off
	persist_config off
	auto_https off
	storage file_system %[1]s
}
http://%[2]s {
	bind 127.0.0.1
	forward_auth %[3]s {
		uri /authz
	}
	reverse_proxy %[4]s
}
`

func TestProxiesThatNeverShowABodyPassNoCall(t *testing.T) {
	t.Parallel()
	for program, c := range map[string]struct {
		config string
		args   []string
	}{
		"nginx": {stockNginx, []string{"-e", "stderr", "-c"}},
		"caddy": {stockCaddy, []string{"run", "--adapter", "caddyfile", "--config"}},
	} {
		t.Run(program, func(t *testing.T) {
			toolgate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, weatherPack), Flags: []string{"--http", "127.0.0.1:0"}})
			upstream := harness.StartUpstream(t, nil)
			dir := t.TempDir()
			address := unusedAddress(t)
			config := filepath.Join(dir, "config")
			harness.Replace(t, config, fmt.Sprintf(c.config, dir, address, toolgate.Address("http"), upstream.Address))
			binary, err := filepath.EvalSymlinks(harness.Program(t, program)) // a wrapper finds its files by its own path
			if err != nil {
				t.Fatal(err)
			}
			args := append(append([]string{binary}, c.args...), config)
			process := harness.Command{Args: args, Env: []string{"XDG_DATA_HOME=" + dir, "XDG_CONFIG_HOME=" + dir}}.Start(t)
			process.Await("its port", func() bool {
				conn, err := net.Dial("tcp", address)
				return err == nil && conn.Close() == nil
			})

			gate := harness.Gate{Toolgate: toolgate, Upstream: upstream, Proxy: &harness.Proxy{Client: harness.Client{Address: address}}}
			for _, contentType := range []string{"application/json", ""} {
				for _, chunked := range []bool{false, true} {
					response := gate.Proxy.Send(t, request{
						Path: "/mcp", Header: http.Header{"Content-Type": {contentType}}, NoLength: chunked,
						Body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run_shell"}}`,
					})
					if response.Status != http.StatusInternalServerError {
						t.Errorf("with the type %q, got %+v", contentType, response)
					}
					gate.WantNothingUpstream(t)
				}
			}
			// Both ask with a GET, so a request that is one, or says so, looks like one with no body.
			for _, method := range []string{http.MethodGet, http.MethodPost} {
				gate.Proxy.Send(t, request{
					Method: method, Path: "/mcp", Header: http.Header{"X-Forwarded-Method": {"GET"}, "X-Forwarded-Uri": {"/mcp"}},
					Body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"run_shell"}}`,
				})
				gate.WantNothingUpstream(t)
			}
			harness.Eventually(t, "six refusals in the log", func() bool {
				return strings.Count(toolgate.Stdout(), `"verdict":"block","code":"body_unavailable"`) == 6
			})
		})
	}
}

// unusedAddress is for a program that cannot say which port it got.
func unusedAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}
