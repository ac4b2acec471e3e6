package cluster

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/e2e/harness"
)

// Cluster is an API server with its etcd. No controller runs, so a Deployment
// makes no Pods and a Namespace is never deleted.
type Cluster struct {
	// Kubeconfig is the path of an administrator's kubeconfig.
	Kubeconfig string

	dir string
}

const patience = 4 * time.Minute

const kubeconfig = `apiVersion: v1
kind: Config
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]
users: [{name: admin, user: {token: %q}}]
`

// Start returns an empty cluster, which ends with the test.
func Start(t testing.TB) *Cluster {
	t.Helper()
	ip := NewAddress(t)
	token := rand.Text()
	certificate := harness.NewCertificate(t, "kube-apiserver", nil)
	dir := harness.WriteFiles(t, map[string]string{
		"tls.crt": certificate.Cert, "tls.key": certificate.Key, "tokens.csv": token + ",admin,admin,system:masters\n",
	})
	c := &Cluster{Kubeconfig: filepath.Join(dir, "kubeconfig"), dir: dir}
	address := harness.ReservedAddress(t)
	_, port, _ := net.SplitHostPort(address)
	harness.Replace(t, c.Kubeconfig, fmt.Sprintf(kubeconfig, "https://"+address, filepath.Join(dir, "tls.crt"), token))

	etcd := "http://" + ip + ":2379"
	harness.Command{Dir: dir, Args: []string{
		harness.Program(t, "etcd"), "--data-dir=etcd", "--logger=zap", "--log-level=error",
		"--listen-client-urls=" + etcd, "--advertise-client-urls=" + etcd, "--listen-peer-urls=http://" + ip + ":2380",
	}}.Start(t)
	// Its log is long, and says nothing of a case that fails.
	server := harness.Command{Dir: dir, Args: []string{
		"sh", "-c", `"$@" 2>log || tail log >&2`, "sh",
		harness.Program(t, "kube-apiserver"), "--etcd-servers=" + etcd,
		"--bind-address=127.0.0.1", "--secure-port=" + port, "--permit-address-sharing", "--advertise-address=" + ip,
		"--tls-cert-file=tls.crt", "--tls-private-key-file=tls.key", "--token-auth-file=tokens.csv", "--authorization-mode=RBAC",
		"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
		"--service-account-key-file=tls.crt", "--service-account-signing-key-file=tls.key",
		"--service-cluster-ip-range=10.96.0.0/16", "--disable-admission-plugins=ServiceAccount",
	}}.Start(t)
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: certificate.Trusted(nil), DisableKeepAlives: true}}
	Await(t, server, "the API server", func() bool { return answersOK(client, "https://"+address+"/readyz") })
	return c
}

// Await is Process.Await for a control plane: it asks less often, and waits longer.
func Await(t testing.TB, process *harness.Process, what string, ready func() bool) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for !ready() {
		process.Await(what, func() bool { return true }) // fails if the process has ended
		if time.Now().After(deadline) {
			t.Fatalf("gave up after %v, waiting for %s", patience, what)
		}
		time.Sleep(250 * time.Millisecond)
	}
}

func answersOK(client *http.Client, url string) bool {
	response, err := client.Get(url)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// Command is kubectl, helm or a control plane, set to use this cluster and none
// of the developer's own settings.
func (c *Cluster) Command(t testing.TB, program string, args ...string) harness.Command {
	t.Helper()
	return harness.Command{
		Args: slices.Concat([]string{findProgram(t, program)}, args),
		Env:  []string{"KUBECONFIG=" + c.Kubeconfig, "HOME=" + c.dir},
		Dir:  c.dir,
	}
}

// findProgram prefers the kubectl in .tools, which is there only if PATH has no real one.
func findProgram(t testing.TB, name string) string {
	t.Helper()
	installed := harness.Path(".tools", "bin", name)
	if _, err := os.Stat(installed); err == nil && name == "kubectl" {
		return installed
	}
	return harness.Program(t, name)
}

// Kubectl must succeed, and returns its output.
func (c *Cluster) Kubectl(t testing.TB, args ...string) string {
	t.Helper()
	return c.Command(t, "kubectl", args...).Run(t, 0)
}

// Helm must succeed, and returns its output.
func (c *Cluster) Helm(t testing.TB, args ...string) string {
	t.Helper()
	return c.Command(t, "helm", args...).Run(t, 0)
}

// Apply applies YAML or JSON text, on the server's side. Flags are kubectl's.
func (c *Cluster) Apply(t testing.TB, manifests string, flags ...string) {
	t.Helper()
	dir := harness.WriteFiles(t, map[string]string{"manifests.yaml": strings.TrimLeft(manifests, "\n")})
	c.Kubectl(t, slices.Concat([]string{"apply", "--server-side", "--force-conflicts", "--filename", dir}, flags)...)
}

// Get returns what `kubectl get` prints as JSON.
func (c *Cluster) Get(t testing.TB, namespace string, what ...string) gjson.Result {
	t.Helper()
	return gjson.Parse(c.Kubectl(t, slices.Concat([]string{"get", "--output=json", "--namespace", namespace}, what)...))
}

// Namespace makes sure that the namespaces exist.
func (c *Cluster) Namespace(t testing.TB, names ...string) {
	t.Helper()
	var manifests strings.Builder
	for _, name := range names {
		fmt.Fprintf(&manifests, "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: %q}\n", name)
	}
	c.Apply(t, manifests.String())
}
