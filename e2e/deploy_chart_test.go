package e2e_test

import (
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	podPath       = "spec.template.spec."
	containerPath = podPath + "containers.0."
)

// helm runs a command on the chart. Each setting is as for --set, unless it is a flag.
func helm(t *testing.T, command string, settings ...string) harness.Command {
	t.Helper()
	args := slices.Concat([]string{harness.Program(t, "helm")}, strings.Fields(command),
		[]string{harness.Path("deploy", "helm", "toolgate"), "--namespace=toolgate", "--set=image.repository=toolgate,image.tag=test"})
	for _, setting := range settings {
		if !strings.HasPrefix(setting, "--") {
			setting = "--set=" + setting
		}
		args = append(args, setting)
	}
	return harness.Command{Args: args}
}

func renderChart(t *testing.T, settings ...string) manifests {
	t.Helper()
	return parseManifests(t, helm(t, "template toolgate", settings...).Run(t, 0))
}

func packSetting(t *testing.T, pack string) string {
	t.Helper()
	return `--set-file=packs.pack\.yaml=` + harness.WritePack(t, pack)
}

func TestDeployChartVariants(t *testing.T) {
	t.Parallel()
	type expected struct{ kind, path, json string } // no JSON: absent
	for name, variant := range map[string]struct {
		settings []string
		want     []expected
	}{
		"replicas with no store": {[]string{packSetting(t, weatherPack)}, []expected{
			{"Deployment", "spec.replicas", "2"},
			{"Deployment", podPath + "securityContext.runAsNonRoot", "true"},
			{"Deployment", podPath + "enableServiceLinks", "false"},
			{"Deployment", containerPath + "securityContext.readOnlyRootFilesystem", "true"},
			{"Deployment", containerPath + "resources.limits.memory", `"512Mi"`},
			{"Deployment", containerPath + "volumeMounts.0.subPath", ""},
			{"PodDisruptionBudget", "spec.maxUnavailable", "1"},
			{"NetworkPolicy", "spec.ingress.#.ports.#.port", "[[9001,9002]]"},
			{"PersistentVolumeClaim", "spec", ""},
		}},
		"file": {[]string{"existingConfigMap=mine,store.kind=file,replicas=1,store.file.storageClass=fast"}, []expected{
			{"Deployment", "spec.strategy", `{"type":"Recreate"}`},
			{"Deployment", podPath + "volumes.0.configMap.name", `"mine"`},
			{"Deployment", podPath + "volumes.1.persistentVolumeClaim.claimName", `"toolgate"`},
			{"PersistentVolumeClaim", "metadata.name", `"toolgate"`},
			{"ConfigMap", "data", ""},
			{"PodDisruptionBudget", "spec", ""},
		}},
		"own claim, and no peers": {[]string{"existingConfigMap=mine,store.kind=file,replicas=1,store.file.existingClaim=old", "--set-json=networkPolicy.proxies=[]"}, []expected{
			{"Deployment", podPath + "volumes.1.persistentVolumeClaim.claimName", `"old"`},
			{"PersistentVolumeClaim", "spec", ""},
			{"NetworkPolicy", "spec.ingress", "null"},
		}},
		"postgres": {[]string{"existingConfigMap=mine,replicas=3,store.kind=postgres,store.postgres.secret=database,store.postgres.key=uri"}, []expected{
			{"Deployment", containerPath + "env.#.valueFrom.secretKeyRef.name", `["database"]`},
			{"Deployment", containerPath + "env.#.valueFrom.secretKeyRef.key", `["uri"]`},
		}},
		"everything": {[]string{
			"existingConfigMap=mine,replicas=3,store.kind=valkey,store.valkey.secret=valkey,admin.enabled=true,admin.secret=admin",
			"admin.url=https://toolgate.example.org,tls.secret=tls,tls.listeners={grpc,http},serviceMonitor.enabled=true,serviceMonitor.labels.release=p",
			"networkPolicy.monitors[0].podSelector.matchLabels.app=p,networkPolicy.admins[0].podSelector.matchLabels.app=a,env[0].name=A,env[0].value=b,podLabels.a=b",
		}, []expected{
			{"Deployment", containerPath + "env.#.valueFrom.secretKeyRef.name", `["valkey","admin"]`},
			{"Deployment", containerPath + "readinessProbe.httpGet.scheme", `"HTTPS"`},
			{"NetworkPolicy", "spec.ingress.#.ports.#.port", "[[9001,9002],[9002],[9003]]"},
			{"ServiceMonitor", "spec.endpoints.0.scheme", `"https"`},
			{"ServiceMonitor", "metadata.labels.release", `"p"`},
		}},
		"client certificates": {[]string{"existingConfigMap=mine,tls.secret=tls,tls.listeners={http},tls.verifyClients=true"}, []expected{
			{"Deployment", containerPath + "readinessProbe.httpGet.scheme", `"HTTPS"`},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			helm(t, "lint --strict", variant.settings...).Run(t, 0)
			rendered := renderChart(t, variant.settings...)
			for _, manifest := range rendered {
				if err := conforms(t, manifest); err != nil {
					t.Errorf("%s: %v", manifest.Get("kind"), err)
				}
			}
			for _, want := range variant.want {
				if got := rendered.get(want.kind, want.path).Raw; got != want.json {
					t.Errorf("%s %s is %s, want %s", want.kind, want.path, got, want.json)
				}
			}
		})
	}
}

func TestDeployChartRefuses(t *testing.T) {
	t.Parallel()
	for setting, cure := range map[string]string{
		"store.kind=file":                "Set replicas=1, or store.kind=postgres or valkey",
		"store.kind=postgres":            "store.postgres.secret",
		"store.postgres.secret=database": "store.kind=postgres",
		"store.kind=valkey":              "store.valkey.secret",
		"store.valkey.secret=valkey":     "store.kind=valkey",
		"image.repository=":              "Build the Dockerfile",
		"existingConfigMap=":             "either packs or existingConfigMap",
		"packs.a=b":                      "and not both",
		"tls.verifyClients=true":         "needs tls.secret",
		"env[0].name=TOOLGATE_STORE":     "store.kind",
		"replicaCount=3":                 "replicaCount",
	} {
		process := helm(t, "template toolgate", "existingConfigMap=mine", setting).Start(t)
		if process.Wait() == 0 {
			t.Errorf("the chart takes %s", setting)
		}
		harness.WantMentions(t, process.Stderr(), cure)
	}
}

func TestDeployChartKeepsPodsWhenAPackChanges(t *testing.T) {
	t.Parallel()
	before := renderChart(t, packSetting(t, weatherPack))
	after := renderChart(t, packSetting(t, proposalPack))
	wantSameBut(t, after.get("Deployment", "spec"), before.get("Deployment", "spec"))
	if got := after.get("ConfigMap", `data.pack\.yaml`).Str; got != proposalPack {
		t.Errorf("the ConfigMap holds %q", got)
	}
}
