package cluster_test

import (
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/cluster"
	"toolgate.example/toolgate/e2e/harness"
)

// istioPack admits only a caller whose mTLS principal or token has reached toolgate.
const istioPack = `
identity:
  required: true
  peers: ["spiffe://cluster.local/ns/agents/*"]
  jwt: {issuer: "https://id.example.org", audience: briefings, jwks: keys.json}
policy:
  tool-validation: {declared_tools: [get_weather, send_email], remove_from_offer: true}
  data-flow:
    action: block
    tools: {send_email: {targets: [to]}}
`

const istioServices = `
apiVersion: v1
kind: Service
metadata: {name: tool-server, namespace: tools}
spec:
  selector: {app: tool-server}
  ports:
    - {name: http, port: 80, targetPort: 8080}
    - {name: http-other, port: 9090}
---
apiVersion: v1
kind: Service
metadata: {name: llm-egress, namespace: llm-egress}
spec:
  selector: {istio: llm-egress}
  ports: [{name: https, port: 443}]
---
apiVersion: v1
kind: Service
metadata: {name: keys, namespace: company}
spec:
  selector: {app: keys}
  ports: [{name: http, port: 8000}]
`

const istioVendorHost = "api.openai.com"

// istioMesh is what the cases share: a cluster with Istio's CRDs, the chart, and a Pod for each party.
type istioMesh struct {
	*cluster.Cluster
	ca      *harness.Certificate
	issuer  harness.Issuer
	replica *cluster.Replica

	agent, tools, gateway, toolgate cluster.Pod
	// These are IP addresses.
	vendor, keys, toolsService, toolgateService string
}

func startIstioMesh(t *testing.T) *istioMesh {
	t.Helper()
	m := &istioMesh{Cluster: cluster.Start(t), ca: harness.NewCertificate(t, "mesh", nil), vendor: cluster.NewAddress(t)}
	crds := filepath.Join(cluster.Module(t, "istio.io/istio"), "manifests", "charts", "base", "files", "crd-all.gen.yaml")
	m.Apply(t, harness.ReadFile(t, crds))
	m.Namespace(t, "istio-system", "agents", "tools", "llm-egress", "company")
	m.Apply(t, istioServices)
	m.issuer = harness.NewIssuer(t)
	keys := `--set-file=packs.keys\.json=` + filepath.Join(harness.WriteFiles(t, map[string]string{"keys": m.issuer.JWKS}), "keys")
	m.Upgrade(t, cluster.Current, cluster.PackSetting(t, istioPack), keys, "store.kind=file,replicas=1").Run(t, 0)
	m.replica = m.runToolgate(t)

	toolgate := m.Get(t, "toolgate", "deployment", "toolgate").Get("spec.template")
	labels := map[string]string{}
	for name, value := range toolgate.Get("metadata.labels").Map() {
		labels[name] = value.Str
	}
	m.toolgate = m.addProxied(t, "toolgate", labels, map[string]int32{"grpc": 9001})
	m.agent = m.addProxied(t, "agents", map[string]string{"app": "agent"}, nil)
	m.tools = m.addProxied(t, "tools", map[string]string{"app": "tool-server"}, nil)
	m.gateway = m.addProxied(t, "llm-egress", map[string]string{"istio": "llm-egress"}, nil)
	m.keys = m.AddPod(t, cluster.Pod{Namespace: "company", Name: "keys", Labels: map[string]string{"app": "keys"}})

	m.toolsService = m.Get(t, "tools", "service", "tool-server").Get("spec.clusterIP").Str
	m.toolgateService = m.Get(t, "toolgate", "service", "toolgate").Get("spec.clusterIP").Str
	cluster.AddAddress(t, m.toolgateService)
	cluster.AddHost(t, m.toolgateService, "toolgate.toolgate.svc.cluster.local")
	cluster.AddHost(t, m.vendor, istioVendorHost)
	return m
}

// runToolgate runs the chart's container outside its Service, whose one endpoint is the sidecar in front.
func (m *istioMesh) runToolgate(t *testing.T) *cluster.Replica {
	t.Helper()
	replica := m.RunDeployment(t, "toolgate", "toolgate")
	m.Kubectl(t, "delete", "endpointslices", "--namespace=toolgate", "--field-selector=metadata.name!=toolgate-proxied")
	return replica
}

// addProxied writes the one Pod of a namespace that has an Envoy.
func (m *istioMesh) addProxied(t *testing.T, namespace string, labels map[string]string, ports map[string]int32) cluster.Pod {
	t.Helper()
	labels["security.istio.io/tlsMode"] = "istio"
	pod := cluster.Pod{Namespace: namespace, Name: "proxied", Labels: labels, Ports: ports}
	pod.IP = m.AddPod(t, pod)
	m.Apply(t, fmt.Sprintf(sidecarRedirects, namespace, pod.IP))
	return pod
}

// istioCase is what a mesh has in it when its proxies start.
type istioCase struct {
	manifests []string
	providers []string // the mesh configuration's extensionProviders, each as one line of YAML
	env       []string // istiod's
}

// configure applies the case's manifests, and removes all but the fixtures when the test ends.
func (m *istioMesh) configure(t *testing.T, c istioCase) {
	t.Helper()
	const kinds = "envoyfilters,authorizationpolicies,peerauthentications,requestauthentications,sidecars," +
		"serviceentries,virtualservices,destinationrules,gateways.networking.istio.io"
	t.Cleanup(func() { m.Kubectl(t, "delete", kinds, "--all-namespaces", "--selector=!fixture", "--wait=false") })
	if len(c.manifests) > 0 {
		m.Apply(t, strings.Join(c.manifests, "\n---\n"))
	}
}

// startIstiod returns istiod's IP address once it has read the whole cluster. Each
// case has its own istiod and Envoys, so that none can see an earlier configuration.
func (m *istioMesh) startIstiod(t *testing.T, c istioCase) string {
	t.Helper()
	ip := cluster.NewAddress(t)
	command := m.Command(t, "pilot-discovery", "discovery", "--kubeconfig="+m.Kubeconfig, "--meshConfig=mesh.yaml",
		"--grpcAddr="+ip+":15010", "--httpAddr="+ip+":8080", "--httpsAddr=", "--secureGRPCAddr=", "--monitoringAddr=", "--ctrlz_port=0",
		"--log_target=stderr", "--log_output_level=all:error")
	command.Dir = harness.WriteFiles(t, map[string]string{"mesh.yaml": "extensionProviders: [" + strings.Join(c.providers, ", ") + "]"})
	command.Env = append(command.Env,
		// A stock Envoy lacks these two filters.
		"PILOT_ENABLE_METADATA_EXCHANGE=false", "PILOT_ENABLE_ALPN_FILTER=false",
		"CLOUD_PLATFORM=none", "POD_NAMESPACE=istio-system", "ENABLE_CA_SERVER=false", "PILOT_CERT_PROVIDER=none",
		"VALIDATION_WEBHOOK_CONFIG_NAME=", "INJECTION_WEBHOOK_CONFIG_NAME=", "INJECT_ENABLED=false")
	command.Env = append(command.Env, c.env...)
	command.Start(t).Await("istiod to be ready", func() bool { return istioReady(t, ip+":8080") })
	return ip
}

func istioReady(t *testing.T, address string) bool {
	t.Helper()
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return false
	}
	_ = conn.Close()
	return harness.Client{Address: address}.Send(t, harness.Request{Method: http.MethodGet, Path: "/ready"}).Status == http.StatusOK
}
