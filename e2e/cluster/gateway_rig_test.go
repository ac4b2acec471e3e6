package cluster_test

import (
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/e2e/cluster"
	"toolgate.example/toolgate/e2e/harness"
)

const gatewaySystem = "envoy-gateway-system"

const gatewayConfig = `apiVersion: gateway.envoyproxy.io/v1alpha1
kind: EnvoyGateway
gateway: {controllerName: gateway.envoyproxy.io/gatewayclass-controller}
logging: {level: {default: error}}
extensionApis: {enableLua: true}
provider:
  type: Kubernetes
  kubernetes:
    leaderElection: {disable: true}
    proxyTopologyInjector: {disabled: true}
`

// gatewayClasses has the default class, and one whose Gateways share an Envoy.
const gatewayClasses = `
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: eg}
spec: {controllerName: gateway.envoyproxy.io/gatewayclass-controller}
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: EnvoyProxy
metadata: {name: merged, namespace: envoy-gateway-system}
spec: {mergeGateways: true}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: merged}
spec:
  controllerName: gateway.envoyproxy.io/gatewayclass-controller
  parametersRef: {group: gateway.envoyproxy.io, kind: EnvoyProxy, name: merged, namespace: envoy-gateway-system}
`

// gatewayInstall does what Envoy Gateway's chart does before the controller starts.
func gatewayInstall(t *testing.T, c *cluster.Cluster) {
	t.Helper()
	crds := filepath.Join(cluster.Module(t, "github.com/envoyproxy/gateway"), "charts/gateway-helm/charts/crds/crds")
	c.Kubectl(t, "create", "--validate=false", "--recursive", "--filename", crds)
	c.Namespace(t, gatewaySystem)
	c.Command(t, "envoy-gateway", "certgen", "--disable-topology-injector").Run(t, 0)
	c.Kubectl(t, "wait", "--for=condition=Established", "crd/envoyproxies.gateway.envoyproxy.io", "crd/securitypolicies.gateway.envoyproxy.io")
	c.Apply(t, gatewayClasses)
}

// gatewayStartController gives the controller a root of its own, since it reads /certs and writes to /var.
func gatewayStartController(t *testing.T, c *cluster.Cluster) *harness.Process {
	t.Helper()
	root := harness.WriteFiles(t, map[string]string{
		"config.yaml":   gatewayConfig,
		"kubeconfig":    c.Kubectl(t, "config", "view", "--flatten"),
		"envoy-gateway": "",
	})
	if err := os.CopyFS(filepath.Join(root, "certs"), os.DirFS(gatewayCertificates(t, c, "envoy-gateway"))); err != nil {
		t.Fatal(err)
	}
	const script = `mkdir tmp && mount --no-mtab --bind "$0" envoy-gateway &&
exec unshare --root=. /envoy-gateway server --config-path=/config.yaml >&2`
	return harness.Command{
		Args: []string{"unshare", "--mount", "sh", "-c", script, harness.Program(t, "envoy-gateway")},
		Env:  []string{"KUBECONFIG=/kubeconfig", "HOME=/tmp", "TMPDIR=/tmp"},
		Dir:  root,
	}.Start(t)
}

// gatewayCertificates returns a folder with the files of one of certgen's Secrets.
func gatewayCertificates(t *testing.T, c *cluster.Cluster, secret string) string {
	t.Helper()
	files := map[string]string{}
	for name, encoded := range c.Get(t, gatewaySystem, "secret", secret).Get("data").Map() {
		text, err := base64.StdEncoding.DecodeString(encoded.Str)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = string(text)
	}
	return harness.WriteFiles(t, files)
}

// gatewayStartEnvoy runs the Deployment with this label, as the controller wrote it, and waits for a listener.
func gatewayStartEnvoy(t *testing.T, c *cluster.Cluster, controller *harness.Process, label, listener string) *harness.Process {
	t.Helper()
	var pod gjson.Result
	cluster.Await(t, controller, "Envoy's Deployment", func() bool {
		pod = c.Get(t, gatewaySystem, "deployments", "--selector", label).Get("items.0.spec.template.spec")
		return pod.Exists()
	})
	sds := t.TempDir()
	local := strings.NewReplacer(
		"/certs/", gatewayCertificates(t, c, "envoy")+"/",
		"/sds/", sds+"/",
		"envoy-gateway."+gatewaySystem+".svc.cluster.local.", "127.0.0.1",
		"$(ENVOY_POD_NAME)", "envoy",
		"$(ENVOY_SERVICE_ZONE)", "",
		// The controller has these two.
		"port_value: 19000", "port_value: 19100",
		"port_value: 19001", "port_value: 19101",
	)
	configMap := pod.Get(`volumes.#(name=="sds").configMap.name`).Str
	for name, text := range c.Get(t, gatewaySystem, "configmap", configMap).Get("data").Map() {
		harness.Replace(t, filepath.Join(sds, name), local.Replace(text.Str))
	}
	args := []string{harness.Program(t, "envoy"), "--disable-hot-restart", "--concurrency", "1"}
	for _, arg := range pod.Get(`containers.#(name=="envoy").args`).Array() {
		args = append(args, local.Replace(arg.Str))
	}
	envoy := harness.Command{Args: args}.Start(t)
	cluster.Await(t, envoy, "Envoy's listener", func() bool {
		connection, err := net.Dial("tcp", listener)
		return err == nil && connection.Close() == nil
	})
	return envoy
}

// gatewayAwaitPolicies returns once the controller has given each policy a status.
func gatewayAwaitPolicies(t *testing.T, c *cluster.Cluster, controller *harness.Process) {
	t.Helper()
	const kinds = "securitypolicies,envoyextensionpolicies,backendtrafficpolicies,clienttrafficpolicies"
	cluster.Await(t, controller, "the policies' statuses", func() bool {
		policies := c.Get(t, "default", kinds, "--all-namespaces")
		return policies.Get("items.#").Int() == policies.Get("items.#.status.ancestors|#").Int()
	})
}

// gatewayPodPort is not 8080, which the controller takes on every address.
const gatewayPodPort = ":7070"

// gatewayService is a Service on port 8080, with one endpoint.
func gatewayService(namespace, name, ip string) string {
	return fmt.Sprintf(`
---
apiVersion: v1
kind: Service
metadata: {name: %[2]s, namespace: %[1]s}
spec: {ports: [{name: main, port: 8080}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %[2]s, namespace: %[1]s, labels: {kubernetes.io/service-name: %[2]s}}
addressType: IPv4
endpoints: [{addresses: [%[3]s], conditions: {ready: true}}]
ports: [{name: main, port: %[4]s}]
`, namespace, name, ip, gatewayPodPort[1:])
}
