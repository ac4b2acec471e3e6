package cluster_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/cluster"
	"toolgate.example/toolgate/e2e/harness"
)

const (
	chartPack     = "policy: {tool-validation: {declared_tools: [get_weather]}}"
	chartBudget   = "identity: {anonymous_state: true}\npolicy: {tool-budget: {budgets: {get_weather: {max_calls: 1, per: 1h}}}}"
	chartBaseline = "pack: {name: company}\npolicy: {tool-validation: {allow_undeclared: true, denied_tools: [run_shell]}}"
)

func chartOffer(path, tool string) harness.Request {
	return harness.Request{Path: path, Body: `{"model":"m","messages":[],"tools":[{"type":"function","function":{"name":"` + tool + `"}}]}`}
}

// chartProxy turns the built-in proxy on, before an upstream.
func chartProxy(upstream *harness.Upstream) string {
	return "proxy.enabled=true,proxy.upstreams={http://" + upstream.Address + "},networkPolicy.clients[0].podSelector.matchLabels.app=agent"
}

// chartEndpoint is where the Service sends one of its ports, on a replica.
func chartEndpoint(t *testing.T, c *cluster.Cluster, replica *cluster.Replica, port string) string {
	t.Helper()
	slice := c.Get(t, "toolgate", "endpointslices").Get(`items.#(endpoints.0.addresses.0=="` + replica.IP + `")`)
	return replica.IP + ":" + slice.Get(`ports.#(name=="`+port+`").port`).Raw
}

func chartProxyGate(t *testing.T, c *cluster.Cluster, replica *cluster.Replica, upstream *harness.Upstream) *harness.Gate {
	t.Helper()
	client := harness.Client{Address: chartEndpoint(t, c, replica, "proxy")}
	return &harness.Gate{Toolgate: replica.Toolgate, Upstream: upstream, Proxy: &harness.Proxy{Client: client}}
}

func TestChartServesEnvoyFromARestrictedNamespace(t *testing.T) {
	c := cluster.Start(t)
	c.Namespace(t, "toolgate")
	c.Kubectl(t, "label", "namespace", "toolgate", "pod-security.kubernetes.io/enforce=restricted")
	c.Kubectl(t, "create", "priorityclass", "gates", "--value=1000")
	c.Kubectl(t, "create", "configmap", "settings", "--namespace=toolgate", "--from-literal=TOOLGATE_DECISION_LOG=/logs/decisions.jsonl")
	replica := c.InstallToolgate(t, cluster.Current, chartPack,
		"serviceAccount.create=true,priorityClassName=gates,envFrom[0].configMapRef.name=settings,image.digest=sha256:"+strings.Repeat("a", 64),
		"extraVolumes[0].name=logs,extraVolumes[0].emptyDir.medium=Memory,extraVolumeMounts[0].name=logs,extraVolumeMounts[0].mountPath=/logs")

	local := harness.ReservedAddress(t)
	cluster.Forward(t, local, chartEndpoint(t, c, replica, "grpc"))
	upstream := harness.StartUpstream(t, nil)
	gate := &harness.Gate{Toolgate: replica.Toolgate, Upstream: upstream, Proxy: harness.StartEnvoy(t, local, upstream.Address)}
	gate.Allows(t, chartOffer("", "get_weather"))
	gate.Denies(t, chartOffer("", "run_shell"), http.StatusForbidden, "undeclared_tool")
	replica.Await("the log in the extra volume", func() bool {
		return strings.Contains(harness.ReadFile(t, replica.Path("/logs/decisions.jsonl")), "undeclared_tool")
	})
}

func TestChartProxiesShareAPostgreSQL(t *testing.T) {
	c := cluster.Start(t)
	c.Namespace(t, "toolgate")
	c.Kubectl(t, "create", "secret", "generic", "postgres", "--namespace=toolgate", "--from-literal=url="+harness.Postgres(t))
	upstream := harness.StartUpstream(t, nil)
	first := c.InstallToolgate(t, cluster.Current, chartBudget, chartProxy(upstream),
		"store.kind=postgres,store.postgres.secret=postgres,admin.enabled=true,admin.url=https://console.example.org",
		"admin.oidc.issuer=http://"+harness.ClosedAddress(t)+",admin.oidc.clientID=toolgate,admin.oidc.scopes={email,groups},admin.oidc.session=1h",
		"admin.ingress.enabled=true,networkPolicy.admins[0].podSelector.matchLabels.app=ingress")
	second := c.RunDeployment(t, "toolgate", "toolgate")

	call := harness.Request{Path: "/mcp", Body: `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"get_weather"}}`}
	chartProxyGate(t, c, first, upstream).Allows(t, call)
	chartProxyGate(t, c, second, upstream).Denies(t, call, http.StatusOK, "budget_exceeded")

	console := harness.Client{Address: chartEndpoint(t, c, second, "admin")}
	page := console.Send(t, harness.Request{Method: http.MethodGet, Path: "/", Host: "console.example.org"})
	harness.WantMentions(t, page.Body, "Sign in with")
}

// chartTeamPack gives a team's ConfigMap a pack for the paths below its name.
func chartTeamPack(t *testing.T, c *cluster.Cluster, team, tools string) {
	t.Helper()
	c.Apply(t, `
apiVersion: v1
kind: ConfigMap
metadata: {name: `+team+`, namespace: toolgate}
data:
  pack.yaml: |
    pack: {name: `+team+`}
    match: {paths: ["/`+team+`/*"]}
    policy: {tool-validation: {declared_tools: `+tools+`}}
`)
}

func TestChartPutsABaselineOverTeams(t *testing.T) {
	const sales, support = "/sales/v1/chat/completions", "/support/v1/chat/completions"
	c := cluster.Start(t)
	c.Namespace(t, "toolgate")
	chartTeamPack(t, c, "sales", "[get_weather, run_shell]")
	chartTeamPack(t, c, "support", "[get_weather, refund]")
	upstream := harness.StartUpstream(t, nil)
	c.Upgrade(t, cluster.Current, chartProxy(upstream), "packConfigMaps={sales,support}",
		"--set-file=baseline.pack="+harness.WritePack(t, chartBaseline)).Run(t, 0)
	replica := c.RunDeployment(t, "toolgate", "toolgate")
	gate := chartProxyGate(t, c, replica, upstream)
	gate.Allows(t, chartOffer(support, "refund"))
	gate.Denies(t, chartOffer(sales, "refund"), http.StatusForbidden, "undeclared_tool")
	gate.Denies(t, chartOffer(sales, "run_shell"), http.StatusForbidden, "denied_tool")

	// One team's typo does not hold up another's tightening.
	chartTeamPack(t, c, "sales", "[get_weather")
	chartTeamPack(t, c, "support", "[get_weather]")
	c.SyncVolumes(t, replica)
	replica.Await("the reload", func() bool { return gate.Proxy.Send(t, chartOffer(support, "refund")).Status == http.StatusForbidden })
	upstream.Take()
	gate.Allows(t, chartOffer(sales, "get_weather"))
}
