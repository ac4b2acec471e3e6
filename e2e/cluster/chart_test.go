package cluster_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/e2e/cluster"
	"toolgate.example/toolgate/e2e/harness"
)

const chartPack = "policy: {tool-validation: {declared_tools: [get_weather]}}"

func chartOffer(tool string) harness.Request {
	return harness.Request{Body: `{"model":"m","messages":[],"tools":[{"type":"function","function":{"name":"` + tool + `"}}]}`}
}

func TestChartServesBehindItsService(t *testing.T) {
	c := cluster.Start(t)
	replica := c.InstallToolgate(t, cluster.Current, chartPack)
	endpoint := c.Get(t, "toolgate", "endpointslices").Get("items.0")
	address := endpoint.Get("endpoints.0.addresses.0").Str + ":" + endpoint.Get(`ports.#(name=="grpc").port`).Raw
	cluster.AddHost(t, replica.IP, "toolgate.toolgate.svc")
	local := harness.ReservedAddress(t)
	cluster.Forward(t, local, address)
	upstream := harness.StartUpstream(t, nil)
	gate := &harness.Gate{Toolgate: replica.Toolgate, Upstream: upstream, Proxy: harness.StartEnvoy(t, local, upstream.Address)}
	gate.Allows(t, chartOffer("get_weather"))
	gate.Denies(t, chartOffer("run_shell"), http.StatusForbidden, "undeclared_tool")
	if ready := (harness.Client{Address: "toolgate.toolgate.svc:9002"}).Send(t, harness.Request{Method: http.MethodGet, Path: "/readyz"}); ready.Status != http.StatusOK {
		t.Errorf("/readyz answers %d", ready.Status)
	}
}
