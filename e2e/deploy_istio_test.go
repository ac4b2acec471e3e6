package e2e_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/e2e/harness"
)

// istioSetUps names, for each file that attaches toolgate, the Envoy configuration that it follows.
var istioSetUps = map[string]string{
	"tool-server.yaml":             "envoy.yaml",
	"egress-gateway.yaml":          "envoy.yaml",
	"tool-server-ext-proc.yaml":    "ext-proc.yaml",
	"egress-gateway-ext-proc.yaml": "ext-proc.yaml",
}

func istioManifests(t *testing.T, file string) manifests {
	t.Helper()
	return readManifests(t, harness.Path("deploy", "istio", file))
}

func istioPatch(all manifests, filter string) gjson.Result {
	return all.get("EnvoyFilter", fmt.Sprintf("spec.configPatches.#(patch.value.name==%q)", filter))
}

func TestDeployIstioFiltersAreTheShippedOnes(t *testing.T) {
	t.Parallel()
	for file, followed := range istioSetUps {
		all := istioManifests(t, file)
		filters := readManifests(t, harness.Path("envoy", followed))[0].Get("static_resources.listeners.0.filter_chains.0.filters.0.typed_config.http_filters")
		for _, filter := range filters.Get(`#(name%"*.ext_*")#`).Array() {
			name := strings.Replace(filter.Get("name").Str, "envoy.filters.http.", "toolgate.", 1)
			patch := istioPatch(all, name)
			// Claims are not forwarded: the mesh may accept tokens that are not meant for tools.
			differing := []string{"grpc_service", "metadata_context_namespaces"}
			if followed == "ext-proc.yaml" {
				differing = append(differing, "metadata_options")
			}
			wantSameBut(t, patch.Get("patch.value.typed_config"), filter.Get("typed_config"), differing...)

			// The policy trusts the mark, so the mark must go only where the filters go.
			mark := istioPatch(all, "toolgate.attached")
			wantSameBut(t, mark.Get("match"), patch.Get("match"), "listener")
			wantSameBut(t, mark.Get("match.listener"), patch.Get("match.listener"), "filterChain")
			if before := patch.Get("match.listener.filterChain.filter.subFilter.name").Str; before != "envoy.filters.http.router" {
				t.Errorf("%s puts %s before %q, which a workload may lack", file, name, before)
			}
		}
	}
}

func TestDeployIstioPolicyAsksForTheFiltersMark(t *testing.T) {
	t.Parallel()
	for file := range istioSetUps {
		all := istioManifests(t, file)
		wantSameBut(t, all.get("EnvoyFilter", "spec.workloadSelector.labels"), all.get("AuthorizationPolicy", "spec.selector.matchLabels"))
		wantSameBut(t, all.get("EnvoyFilter", "metadata"), all.get("AuthorizationPolicy", "metadata"), "annotations")

		mark := istioPatch(all, "toolgate.attached").Get("patch.value.typed_config.metadata.0")
		want := fmt.Sprintf(`[{"key":"experimental.%s[state]","notValues":[%s]}]`, mark.Get("metadata_namespace").Str, mark.Get("value.state").Raw)
		policy := all.get("AuthorizationPolicy", "spec")
		if policy.Get("action").Str != "DENY" || policy.Get("rules.0.when").Raw != want {
			t.Errorf("%s: the policy is %s, want a DENY when %s", file, policy, want)
		}
	}
}

func TestDeployIstioToolServersReachToolgateAlike(t *testing.T) {
	t.Parallel()
	both := istioManifests(t, "tool-server.yaml")
	alone := istioManifests(t, "tool-server-ext-proc.yaml")
	for _, cluster := range []string{"toolgate", "toolgate-by-dns"} {
		wantSameBut(t, istioPatch(alone, cluster), istioPatch(both, cluster))
	}
}

func TestDeployIstioVendorRoutes(t *testing.T) {
	t.Parallel()
	routes := istioManifests(t, "vendor.yaml").get("VirtualService", "spec")
	harness.WantMentions(t, routes.Get("http.1.headers.request.remove").Raw, `"x-envoy-peer-metadata"`, `"x-envoy-peer-metadata-id"`)
	harness.WantMentions(t, routes.Get("tls.0.match.0.sniHosts").Raw, routes.Get("hosts.0").Raw)
	harness.WantMentions(t, routes.Get("tls.0.route.0.destination.host").Str, ".invalid")
}

func TestDeployIstioExtProcAlone(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"tool-server-ext-proc.yaml", "egress-gateway-ext-proc.yaml"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			gate := platform{template: "istio", file: harness.Path("deploy", "istio", file)}.start(t, removingPack, func(http.ResponseWriter, *http.Request) {})
			want := offerOfSize(2<<20, declared)
			both := strings.TrimSuffix(want, "]}") + `,{"type":"function","function":{"name":"run_shell"}}]}`
			if got := gate.WantAllowed(t, gate.Proxy.Send(t, request{Body: both})); got.Body != want {
				t.Errorf("the upstream got %d bytes, want the %d of the edited offer", len(got.Body), len(want))
			}

			call := request{Path: "/mcp", Body: `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"run_shell"}}`}
			gate.Denies(t, call, http.StatusOK, "undeclared_tool")

			gate.Toolgate.Kill()
			if response := gate.Proxy.Send(t, plainOffer(declared)); response.Status != http.StatusServiceUnavailable {
				t.Errorf("with toolgate down: %+v", response)
			}
			gate.WantNothingUpstream(t)
		})
	}
}
