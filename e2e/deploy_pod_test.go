package e2e_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var podPort = regexp.MustCompile(`=:900\d$`)

// startPod runs toolgate with the arguments and variables of the chart's container.
// Its paths are moved under root, and its ports to loopback.
func startPod(t *testing.T, root string, secret map[string]string, settings ...string) *harness.Toolgate {
	t.Helper()
	rendered := renderChart(t, settings...)
	volumes := map[string]map[string]string{"packs": {}, "tls": secret}
	for name, text := range rendered.get("ConfigMap", "data").Map() {
		volumes["packs"][name] = text.Str
	}
	for _, mount := range rendered.get("Deployment", containerPath+"volumeMounts").Array() {
		mountVolume(t, root+mount.Get("mountPath").Str, volumes[mount.Get("name").Str])
	}
	move := func(text string) string {
		return podPort.ReplaceAllString(strings.Replace(text, "=/", "="+root+"/", 1), "=127.0.0.1:0")
	}
	command := harness.Command{Args: []string{harness.Binary(t)}, Dir: root}
	for _, arg := range rendered.get("Deployment", containerPath+"args").Array() {
		command.Args = append(command.Args, move(arg.Str))
	}
	for _, variable := range rendered.get("Deployment", containerPath+"env").Array() {
		command.Env = append(command.Env, move(variable.Get("name").Str+"="+variable.Get("value").Str))
	}
	return &harness.Toolgate{Process: command.Start(t)}
}

// mountVolume lays files out as the kubelet does: as links through ..data.
func mountVolume(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	err := errors.Join(os.MkdirAll(dir, 0o700), os.Symlink(harness.WriteFiles(t, files), filepath.Join(dir, "..data")))
	for name := range files {
		err = errors.Join(err, os.Symlink(filepath.Join("..data", name), filepath.Join(dir, name)))
	}
	if err != nil {
		t.Fatal(err)
	}
}

func podGate(t *testing.T, root string, settings ...string) *harness.Gate {
	t.Helper()
	pod := startPod(t, root, nil, settings...)
	upstream := harness.StartUpstream(t, nil)
	return &harness.Gate{Toolgate: pod, Upstream: upstream, Proxy: harness.StartEnvoy(t, pod.Address("grpc"), upstream.Address)}
}

const budgetedPack = "identity: {anonymous_state: true}\npolicy: {tool-budget: {budgets: {get_weather: {max_calls: 1, per: 1h}}}}"

var budgetedCall = request{Path: "/mcp", Body: `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"get_weather"}}`}

func TestDeployPodWithNoStore(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	gate := podGate(t, root, packSetting(t, weatherPack))
	judges(t, gate, plainOffer)

	// The ConfigMap changes to a pack that keeps state, which no replica may keep for itself.
	packs := filepath.Join(root, "etc", "toolgate", "packs")
	swap := filepath.Join(packs, "..data_tmp")
	changed := harness.WriteFiles(t, map[string]string{"pack.yaml": budgetedPack})
	if err := errors.Join(os.Symlink(changed, swap), os.Rename(swap, filepath.Join(packs, "..data"))); err != nil {
		t.Fatal(err)
	}
	gate.Toolgate.Await("the reload to be refused", func() bool { return strings.Contains(gate.Toolgate.Stderr(), "set-store.kind-in-the-chart") })
	judges(t, gate, plainOffer)
}

func TestDeployPodKeepsStateOnlyInAStore(t *testing.T) {
	t.Parallel()
	pack := packSetting(t, budgetedPack)
	gate := podGate(t, t.TempDir(), pack, "store.kind=file,replicas=1")
	gate.Allows(t, budgetedCall)
	gate.Denies(t, budgetedCall, http.StatusOK, "budget_exceeded")

	storeless := startPod(t, t.TempDir(), nil, pack)
	harness.Eventually(t, "a refusal that names the cure", func() bool { return strings.Contains(storeless.Stderr(), "set-store.kind-in-the-chart") })
	if status := storeless.Wait(); status != 2 {
		t.Errorf("with no store, the exit status is %d", status)
	}
}

func TestDeployPodAnswersItsProbesOverTLS(t *testing.T) {
	t.Parallel()
	settings := []string{packSetting(t, weatherPack), "tls.secret=tls,tls.listeners={grpc,http}"}
	certificate, key := selfSigned(t, "localhost")
	pod := startPod(t, t.TempDir(), map[string]string{"tls.crt": certificate, "tls.key": key}, settings...)
	trust := &tls.Config{ServerName: "localhost", RootCAs: x509.NewCertPool()}
	trust.RootCAs.AppendCertsFromPEM([]byte(certificate))
	kubelet := &http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}
	for _, name := range []string{"readinessProbe", "livenessProbe"} {
		probe := renderChart(t, settings...).get("Deployment", containerPath+name+".httpGet")
		response, err := kubelet.Get(probe.Get("scheme").Str + "://" + pod.Address(probe.Get("port").Str) + probe.Get("path").Str)
		if err != nil {
			t.Fatal(err)
		}
		if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusOK {
			t.Errorf("%s: status %d, error %v", name, response.StatusCode, err)
		}
	}
}
