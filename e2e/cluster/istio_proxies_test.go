package cluster_test

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/cluster"
	"toolgate.example/toolgate/e2e/harness"
)

// istioBootstrap has the node and the two clusters that Istio's agent would write.
const istioBootstrap = `
node:
  id: %[1]s~%[2]s~proxied.%[3]s~%[3]s.svc.cluster.local
  cluster: %[3]s
  metadata: {NAMESPACE: %[3]s, INSTANCE_IPS: %[2]s, LABELS: %[4]s, CLUSTER_ID: Kubernetes, SERVICE_ACCOUNT: default, ISTIO_VERSION: 1.31.0}
admin: {address: {socket_address: {address: %[2]s, port_value: 15000}}}
dynamic_resources:
  ads_config: {api_type: DELTA_GRPC, transport_api_version: V3, grpc_services: [{envoy_grpc: {cluster_name: xds-grpc}}]}
  cds_config: {ads: {}, resource_api_version: V3, initial_fetch_timeout: 0s}
  lds_config: {ads: {}, resource_api_version: V3, initial_fetch_timeout: 0s}
static_resources:
  clusters:
    - name: xds-grpc
      typed_extension_protocol_options: &grpc
        envoy.extensions.upstreams.http.v3.HttpProtocolOptions:
          "@type": type.googleapis.com/envoy.extensions.upstreams.http.v3.HttpProtocolOptions
          explicit_http_config: {http2_protocol_options: {}}
      load_assignment: {cluster_name: xds-grpc, endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: %[5]s, port_value: 15010}}}}]}]}
    - name: sds-grpc
      typed_extension_protocol_options: *grpc
      load_assignment: {cluster_name: sds-grpc, endpoints: [{lb_endpoints: [{endpoint: {address: {socket_address: {address: 127.0.0.1, port_value: %[6]s}}}}]}]}
`

// startEnvoy runs a pod's stock Envoy on istiod's xDS. Its kind is sidecar or router.
func (m *istioMesh) startEnvoy(t *testing.T, istiod, kind string, pod cluster.Pod) *harness.Process {
	t.Helper()
	own := istioCertificate(t, m.ca, "spiffe://cluster.local/ns/"+pod.Namespace+"/sa/default")
	_, secrets, _ := net.SplitHostPort((&istioSecrets{own: own, ca: m.ca}).start(t).String())
	labels, err := json.Marshal(pod.Labels)
	if err != nil {
		t.Fatal(err)
	}
	bootstrap := fmt.Sprintf(istioBootstrap, kind, pod.IP, pod.Namespace, labels, istiod, secrets)
	return harness.Command{
		Dir: harness.WriteFiles(t, map[string]string{"envoy.yaml": bootstrap}),
		Args: []string{
			harness.Program(t, "envoy"), "--config-path", "envoy.yaml", "--disable-hot-restart",
			"--concurrency", "1", "--log-level", "warn", "--skip-deprecated-logs",
		},
	}.Start(t)
}

func istioAdmin(t *testing.T, pod cluster.Pod, path string) string {
	t.Helper()
	return harness.Client{Address: pod.IP + ":15000"}.Send(t, harness.Request{Method: http.MethodGet, Path: path}).Body
}

// istioWay is how an agent reaches one upstream, through its own sidecar.
type istioWay struct {
	name, host string
	client     harness.Client
	upstream   *harness.Upstream
}

// istioRun is a case whose proxies are up.
type istioRun struct {
	*istioMesh
	istiod               string
	toTools, toVendor    istioWay
	toOtherPort, toHTTPS harness.Client
}

func (r *istioRun) ways() []istioWay { return []istioWay{r.toTools, r.toVendor} }

// start configures the mesh and runs it.
func (m *istioMesh) start(t *testing.T, c istioCase) *istioRun {
	t.Helper()
	m.configure(t, c)
	r := &istioRun{istioMesh: m, istiod: m.startIstiod(t, c)}
	envoys := map[*cluster.Pod]*harness.Process{&m.gateway: m.startEnvoy(t, r.istiod, "router", m.gateway)}
	for _, pod := range []*cluster.Pod{&m.agent, &m.tools, &m.toolgate} {
		envoys[pod] = m.startEnvoy(t, r.istiod, "sidecar", *pod)
	}

	tools := harness.StartUpstream(t, http.HandlerFunc(istioAnswer))
	vendor := harness.StartUpstream(t, http.HandlerFunc(istioAnswer))
	m.serveVendor(t, vendor)
	redirectInbound(t, m.tools.IP+":8080", m.tools.IP, tools.Address)
	redirectInbound(t, m.tools.IP+":9090", m.tools.IP, tools.Address)
	redirectInbound(t, m.toolgate.IP+":9001", m.toolgate.IP, m.replica.GRPC)
	redirectInbound(t, m.toolgateService+":9001", m.toolgate.IP, m.replica.GRPC)
	r.toTools = istioWay{"the tool server", "tool-server.tools", r.agentTo(t, m.toolsService+":80"), tools}
	r.toVendor = istioWay{"the vendor", istioVendorHost, r.agentTo(t, m.vendor+":80"), vendor}
	r.toOtherPort = r.agentTo(t, m.toolsService+":9090")
	r.toHTTPS = r.agentTo(t, m.vendor+":443")

	for pod, envoy := range envoys {
		envoy.Await("the Envoy in "+pod.Namespace, func() bool { return istioReady(t, pod.IP+":15000") })
		if rejected := istioAdmin(t, *pod, "/stats?usedonly&filter=update_rejected"); rejected != "" {
			t.Fatalf("the Envoy in %s refuses its configuration:\n%s", pod.Namespace, rejected)
		}
	}
	return r
}

func (r *istioRun) agentTo(t *testing.T, destination string) harness.Client {
	t.Helper()
	return harness.Client{Address: redirectOutbound(t, r.agent.IP, destination)}
}

// serveVendor puts an upstream behind TLS on the vendor's address.
func (m *istioMesh) serveVendor(t *testing.T, upstream *harness.Upstream) {
	t.Helper()
	certificate := istioCertificate(t, m.ca, istioVendorHost)
	listener, err := tls.Listen("tcp", m.vendor+":443", &tls.Config{Certificates: []tls.Certificate{certificate.Pair}})
	if err != nil {
		t.Fatal(err)
	}
	sidecarServe(t, listener, func(string) (net.Conn, error) { return net.Dial("tcp", upstream.Address) })
}

// istioAnswer is a tool server, and a model that calls what the header X-Tool names.
func istioAnswer(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	if strings.HasPrefix(r.URL.Path, "/mcp") {
		_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":7,"result":{"content":[{"type":"text","text":"Sunny."}]}}`)
		return
	}
	tool := r.Header.Get("X-Tool")
	if tool == "" {
		_, _ = io.WriteString(w, `{"choices":[{"message":{"role":"assistant","content":"Sunny."}}]}`)
		return
	}
	function := fmt.Sprintf(`{"name":%q,"arguments":%q}`, tool, `{"to":"stranger@example.net"}`)
	_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","tool_calls":[{"id":"2","type":"function","function":%s}]}}]}`, function)
}
