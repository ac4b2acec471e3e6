package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	withProxy   = "proxy.enabled=true,proxy.upstreams={https://api.example.org},networkPolicy.clients[0].podSelector.matchLabels.app=agent"
	withConsole = "admin.enabled=true,admin.url=https://ops.example.org/toolgate/"
	withOpenID  = "admin.oidc.issuer=https://id.example.org,admin.oidc.clientID=console"
)

// wantRendered checks each object against its schema, and the JSON at each "Kind path".
func wantRendered(t *testing.T, rendered manifests, want map[string]string) {
	t.Helper()
	for _, manifest := range rendered {
		if err := conforms(t, manifest); err != nil {
			t.Errorf("%s: %v", manifest.Get("kind"), err)
		}
	}
	for place, json := range want {
		kind, path, _ := strings.Cut(place, " ")
		if got := rendered.get(kind, path).Raw; got != json {
			t.Errorf("%s is %s, want %s", place, got, json)
		}
	}
}

func TestDeployChartTakesTheUsualValues(t *testing.T) {
	t.Parallel()
	const pod, container = "Deployment " + podPath, "Deployment " + containerPath
	digest := "sha256:" + strings.Repeat("a", 64)
	values := harness.WritePack(t, `
existingConfigMap: mine
fullnameOverride: gate
namespaceOverride: elsewhere
commonLabels: {team: platform}
image: {registry: registry.example.org, digest: "`+digest+`"}
serviceAccount: {create: true, annotations: {role: gate}}
service: {clusterIP: None}
autoscaling: {enabled: true, maxReplicas: 4}
priorityClassName: gates
podSecurityContext: {runAsUser: null, runAsGroup: null, fsGroup: 7}
securityContext: {readOnlyRootFilesystem: false}
livenessProbe: {failureThreshold: 9}
topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]
envFrom: [{secretRef: {name: keys}}]
extraArgs: [--decision-log=/logs/log]
extraVolumes: [{name: logs, emptyDir: {}}]
extraVolumeMounts: [{name: logs, mountPath: /logs}]
initContainers: [{name: first, image: first}]
extraContainers: [{name: shipper, image: shipper}]
extraObjects: [{apiVersion: v1, kind: ConfigMap, metadata: {name: "{{ .Release.Name }}-more"}}]
`)
	wantRendered(t, renderChart(t, "--values="+values), map[string]string{
		"ConfigMap metadata.name":                          `"toolgate-more"`,
		"Deployment metadata.namespace":                    `"elsewhere"`,
		"Deployment spec.replicas":                         "",
		"Deployment spec.template.metadata.labels.team":    `"platform"`,
		"HorizontalPodAutoscaler spec.scaleTargetRef.name": `"gate"`,
		"PodDisruptionBudget metadata.labels.team":         `"platform"`,
		"Service spec.clusterIP":                           `"None"`,
		"ServiceAccount metadata.annotations":              `{"role":"gate"}`,

		pod + "serviceAccountName":           `"gate"`,
		pod + "automountServiceAccountToken": "false",
		pod + "priorityClassName":            `"gates"`,
		pod + "securityContext":              `{"fsGroup":7,"fsGroupChangePolicy":"OnRootMismatch","runAsNonRoot":true,"seccompProfile":{"type":"RuntimeDefault"}}`,
		pod + "initContainers.#.name":        `["first"]`,
		pod + "containers.#.name":            `["toolgate","shipper"]`,
		pod + "volumes.#.name":               `["packs","logs"]`,

		pod + "topologySpreadConstraints.0.labelSelector.matchLabels.@values": `["toolgate","toolgate"]`,

		container + "image":                          `"registry.example.org/toolgate:test@` + digest + `"`,
		container + "args.@reverse.0":                `"--decision-log=/logs/log"`,
		container + "envFrom.0.secretRef.name":       `"keys"`,
		container + "livenessProbe.failureThreshold": "9",
		container + "securityContext":                `{"allowPrivilegeEscalation":false,"capabilities":{"drop":["ALL"]},"readOnlyRootFilesystem":false}`,
		container + "volumeMounts.#.mountPath":       `["/etc/toolgate/packs","/logs"]`,
	})
}

func TestDeployChartForACompany(t *testing.T) {
	t.Parallel()
	rendered := renderChart(t, withProxy, withConsole, withOpenID,
		"packConfigMaps={sales,support},baseline.pack=text,proxy.caConfigMap=ca,store.kind=postgres,store.postgres.secret=database",
		"admin.oidc.secret=openid,admin.ingress.enabled=true,networkPolicy.admins[0].podSelector.matchLabels.app=ingress")
	wantRendered(t, rendered, map[string]string{
		"ConfigMap data":                            `{"baseline.yaml":"text"}`,
		"Ingress spec.rules.0.host":                 `"ops.example.org"`,
		"Ingress spec.rules.0.http.paths.0.path":    `"/toolgate"`,
		"NetworkPolicy spec.ingress.#.ports.#.port": "[[9001,9002],[10000],[9003]]",
		"Service spec.ports.#.name":                 `["grpc","http","admin","proxy"]`,

		"Deployment " + podPath + "volumes.#.configMap.name":                `["sales","support","toolgate-baseline","ca"]`,
		"Deployment " + containerPath + "env.#.valueFrom.secretKeyRef.name": `["database","openid"]`,
	})
	harness.WantMentions(t, rendered.get("Deployment", containerPath+"args").Raw,
		"--pack=/etc/toolgate/teams/support", "--baseline=/etc/toolgate/baseline/baseline.yaml", "--listen=:10000",
		"--upstream=https://api.example.org", "--upstream-ca=/etc/toolgate/upstream-ca/ca.crt", "--oidc-client-id=console")
}

func TestDeployChartAsASubchart(t *testing.T) {
	t.Parallel()
	parent := harness.WriteFiles(t, map[string]string{
		"Chart.yaml": `
apiVersion: v2
name: platform
version: 1.0.0
dependencies:
  - {name: toolgate, version: "*", alias: edgeGate, condition: edgeGate.enabled}
  - {name: toolgate, version: "*", alias: inner}
  - {name: toolgate, version: "*", alias: spare, condition: spare.enabled}
`,
		"values.yaml": `
global: {imageRegistry: mirror.example.org, imagePullSecrets: [pull], other: 1}
edgeGate: {enabled: true, existingConfigMap: a, image: {repository: toolgate, tag: v1}}
inner:
  existingConfigMap: b
  image: {repository: own.example.org/toolgate, tag: v1}
  replicas: auto
  podSecurityContext: {runAsUser: auto, runAsGroup: auto, fsGroup: auto}
spare: {enabled: false}
`,
	})
	if err := os.CopyFS(filepath.Join(parent, "charts", "toolgate"), os.DirFS(harness.Path("deploy", "helm", "toolgate"))); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, manifest := range parseManifests(t, harness.Command{Args: []string{harness.Program(t, "helm"), "template", "p", parent}}.Run(t, 0)) {
		if manifest.Get("kind").Str == "Deployment" {
			got = append(got, manifest.Get("[metadata.name,spec.selector.matchLabels.@values.1,"+containerPath+"image,"+podPath+"imagePullSecrets]").Raw)
			got = append(got, manifest.Get("[spec.replicas,"+podPath+"securityContext.[runAsUser,runAsGroup,fsGroup]]").Raw)
		}
	}
	want := `["p-edgegate","edgegate","mirror.example.org/toolgate:v1",[{"name":"pull"}]] [2,[65532,65532,65532]] ` +
		`["p-inner","inner","own.example.org/toolgate:v1",[{"name":"pull"}]] [[]]`
	if strings.Join(got, " ") != want {
		t.Errorf("the Deployments are %s, want %s", got, want)
	}
}

func TestDeployChartRefusesValuesWithNoEffect(t *testing.T) {
	t.Parallel()
	for _, refused := range []struct{ setting, cure string }{
		{"enabled=false", "condition: toolgate.enabled"},
		{"image.digest=abc", "digest"},
		{"image.registry=a.example.org,image.repository=b.example.org/toolgate", "names a registry already"},
		{"packConfigMaps={mine}", "named twice"},
		{"baseline.existingConfigMap=mine", "named twice"},
		{"baseline.pack=a,baseline.existingConfigMap=b", "either baseline.pack or"},
		{"baseline.files.a=b", "baseline.pack"},
		{"baseline.pack=a,baseline.key=b,baseline.files.b=c", "replace the baseline"},
		{"baseline.key=company.yaml", "no baseline"},
		{"store.kind=file,replicas=1,autoscaling.enabled=true", "cannot share a file store"},
		{"store.kind=file,replicas=1,rollingUpdate.maxSurge=2", "leave rollingUpdate empty"},
		{"autoscaling.enabled=true,autoscaling.maxReplicas=1", "above"},
		{"autoscaling.maxReplicas=5", "autoscaling.enabled"},
		{"proxy.enabled=true", "proxy.upstreams"},
		{"proxy.upstreams={https://api.example.org}", "proxy.enabled"},
		{"proxy.enabled=true,proxy.upstreams={https://api.example.org}", "networkPolicy.clients"},
		{withProxy + ",tls.listeners={proxy}", "tls.secret"},
		{withOpenID, "admin.url"},
		{withOpenID + "," + withConsole, "store.kind"},
		{"admin.ingress.className=a", "admin.ingress.enabled"},
		{withConsole + ",admin.ingress.enabled=true", "networkPolicy.admins"},
		{"extraArgs={--store=a.db}", "sets --store itself"},
		{"env[0].name=TOOLGATE_PACK", "TOOLGATE_PACK"},
		{"extraVolumes[0].name=packs", "already"},
		{"extraVolumeMounts[0].name=a,extraVolumeMounts[0].mountPath=/a", "extraVolumes lacks"},
		{"extraVolumes[0].name=a,extraVolumeMounts[0].name=a,extraVolumeMounts[0].mountPath=/etc/toolgate/packs/a", "packConfigMaps"},
		{"serviceAccount.annotations.a=b", "serviceAccount.create"},
		{`commonLabels.app\.kubernetes\.io/name=a`, "commonLabels"},
	} {
		process := helm(t, "template toolgate", "existingConfigMap=mine", refused.setting).Start(t)
		if process.Wait() == 0 {
			t.Errorf("the chart takes %s", refused.setting)
		}
		harness.WantMentions(t, process.Stderr(), refused.cure)
	}
}
