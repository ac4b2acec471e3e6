package e2e_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var gatewayExtProc = harness.Path("deploy", "envoy-gateway", "ext-proc", "policies.yaml")

// withoutSecurityPolicy is a route on which another SecurityPolicy has won.
var withoutSecurityPolicy = platform{template: "envoy-gateway", file: gatewayPolicies, edits: []harness.Edit{
	{Pattern: `(?s)\A.*?\n---\n`, With: ""},
}}

func TestGatewayPoliciesKeepWhatTheGatewayHas(t *testing.T) {
	t.Parallel()
	for _, manifest := range readManifests(t, gatewayPolicies, gatewayExtProc) {
		kind := manifest.Get("kind").Str
		if err := conforms(t, manifest); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
		if kind == "ReferenceGrant" {
			continue
		}
		if manifest.Get("spec.mergeType").Str != "StrategicMerge" || manifest.Get("spec.targetRefs.#.kind").Raw != `["HTTPRoute"]` {
			t.Errorf("the %s would displace one of the Gateway's", kind)
		}
		if manifest.Get("spec.extAuth.grpc.backendRefs").Exists() || manifest.Get("spec.circuitBreaker").Exists() {
			t.Errorf("the %s would replace the Gateway's authorizer or its limits", kind)
		}
	}
}

func TestGatewaySetUpsAgree(t *testing.T) {
	t.Parallel()
	both := readManifests(t, gatewayPolicies)
	alone := readManifests(t, gatewayExtProc)
	processor := alone.get("EnvoyExtensionPolicy", "spec.extProc.0")
	other := both.get("EnvoyExtensionPolicy", "spec.extProc.0")
	wantSameBut(t, processor, other, "metadata", "processingMode")
	wantSameBut(t, processor.Get("processingMode.request"), other.Get("processingMode.request"), "body")
	wantSameBut(t, processor.Get("processingMode.response"), other.Get("processingMode.response"))
	wantSameBut(t, alone.get("BackendTrafficPolicy", "spec"), both.get("BackendTrafficPolicy", "spec"))
	wantSameBut(t, alone.get("ReferenceGrant", "spec"), both.get("ReferenceGrant", "spec"))
}

func TestGatewayWithoutItsSecurityPolicyRunsNothing(t *testing.T) {
	t.Parallel()
	gate := withoutSecurityPolicy.start(t, weatherPack, answerNothing)
	gate.Denies(t, mcpPost("", mcpCall(undeclared, "{}")), http.StatusInternalServerError, "body_unavailable", "SecurityPolicy")
}

func TestGatewayRouteChoosesThePackOfExtProc(t *testing.T) {
	t.Parallel()
	harness.Program(t, "envoy")
	packs := harness.WriteFiles(t, map[string]string{"strict.yaml": strictByHost, "lax.yaml": laxByHost})
	gate := harness.Gate{Toolgate: harness.StartToolgate(t, harness.Serve{Pack: packs}), Upstream: harness.StartUpstream(t, nil)}
	route := func(edits ...harness.Edit) {
		p := platform{template: "envoy-gateway", file: gatewayExtProc, generated: edits}
		gate.Proxy = p.proxy(t, gate.Toolgate, gate.Upstream)
	}
	sent := request{Host: "lax.test", Body: offer(undeclared)}

	route()
	gate.Denies(t, sent, http.StatusForbidden, "no_pack")
	route(harness.Edit{Pattern: `kind: HTTPRoute`, With: "kind: HTTPRoute, annotations: {toolgate-pack: strict}"})
	gate.Denies(t, sent, http.StatusForbidden, "undeclared_tool")
	route(harness.Edit{Pattern: `match/0/\*`, With: "match/0/lax_test"})
	gate.Allows(t, sent)
}
