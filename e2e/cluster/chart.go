package cluster

import (
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"toolgate.example/toolgate/e2e/harness"
)

// Upgrade is the command that installs or upgrades the chart, as release toolgate
// in namespace toolgate. Each setting is as for --set, unless it is a flag.
func (c *Cluster) Upgrade(t testing.TB, files Files, settings ...string) harness.Command {
	t.Helper()
	args := []string{
		"upgrade", "--install", "toolgate", files.Path(t, "deploy/helm/toolgate"),
		"--namespace=toolgate", "--create-namespace", "--set=image.repository=toolgate,image.tag=test",
	}
	for _, setting := range settings {
		if !strings.HasPrefix(setting, "--") {
			setting = "--set=" + setting
		}
		args = append(args, setting)
	}
	return c.Command(t, "helm", args...)
}

// PackSetting gives the chart one pack.
func PackSetting(t testing.TB, pack string) string {
	t.Helper()
	return `--set-file=packs.pack\.yaml=` + harness.WritePack(t, pack)
}

// InstallToolgate installs the chart with a pack, and runs one of its pods.
func (c *Cluster) InstallToolgate(t testing.TB, files Files, pack string, settings ...string) *Replica {
	t.Helper()
	c.Upgrade(t, files, slices.Concat([]string{PackSetting(t, pack)}, settings)...).Run(t, 0)
	return c.RunDeployment(t, "toolgate", "toolgate")
}

// Replica is a running pod of the chart's Deployment.
type Replica struct {
	*harness.Toolgate
	IP string

	pod corev1.PodTemplateSpec
	// root stands for the container's /.
	root string
}

var listenFlag = regexp.MustCompile(`^(--[a-z-]+=)(:\d+)$`)

// RunDeployment runs one more pod of a toolgate Deployment as the API server has
// it: toolgate, with the container's arguments, variables and
// volumes. The pod joins its Services once its readiness probe passes.
func (c *Cluster) RunDeployment(t testing.TB, namespace, name string) *Replica {
	t.Helper()
	r := &Replica{IP: NewAddress(t), root: t.TempDir()}
	r.pod = read[appsv1.Deployment](t, c, namespace, "deployment", name).Spec.Template
	r.pod.Namespace = namespace
	r.pod.Name = name + "-" + strings.ToLower(rand.Text()[:5])
	c.SyncVolumes(t, r)

	container := r.pod.Spec.Containers[0]
	command := harness.Command{Args: []string{Binary(t)}, Dir: r.root}
	for _, arg := range container.Args {
		command.Args = append(command.Args, listenFlag.ReplaceAllString(r.underRoot(arg), "${1}"+r.IP+"${2}"))
	}
	for _, variable := range c.variables(t, namespace, container) {
		command.Env = append(command.Env, r.underRoot(variable))
	}
	r.Toolgate = &harness.Toolgate{Process: command.Start(t), GRPC: r.IP + ":9001"}

	probe := container.ReadinessProbe.HTTPGet
	url := fmt.Sprintf("%s://%s:%d%s", probe.Scheme, r.IP, portNumber(r.pod.Spec, probe.Port), probe.Path)
	unverified := &tls.Config{InsecureSkipVerify: true} //nolint:gosec // As the kubelet probes.
	kubelet := &http.Client{Transport: &http.Transport{TLSClientConfig: unverified, DisableKeepAlives: true}}
	Await(t, r.Process, "the readiness probe", func() bool { return answersOK(kubelet, url) })
	c.addPod(t, r.IP, r.pod)
	return r
}

// Binary stands for the image: $TOOLGATE_CLUSTER_BINARY, or else a build of the checkout.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("TOOLGATE_CLUSTER_BINARY"); path != "" {
		return path
	}
	return harness.Binary(t)
}

// underRoot moves the path in NAME=/path into the pod's own folder.
func (r *Replica) underRoot(setting string) string {
	name, value, _ := strings.Cut(setting, "=")
	if name == "--upstream" || !strings.HasPrefix(value, "/") {
		return setting
	}
	return name + "=" + r.Path(value)
}

// Path returns where a file of the container is.
func (r *Replica) Path(path string) string { return r.root + path }
