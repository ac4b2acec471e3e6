package e2e_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"toolgate.example/toolgate/e2e/harness"
)

var (
	gatewayPolicies   = harness.Path("deploy", "envoy-gateway", "policies.yaml")
	traefikMiddleware = harness.Path("deploy", "traefik", "middleware.yaml")
)

func TestDeployManifestsFitTheirSchemas(t *testing.T) {
	t.Parallel()
	istio, _ := filepath.Glob(harness.Path("deploy", "istio", "*.yaml"))
	gateway, _ := filepath.Glob(harness.Path("deploy", "envoy-gateway", "*.yaml"))
	for _, path := range slices.Concat(istio, gateway, []string{traefikMiddleware}) {
		for _, manifest := range readManifests(t, path) {
			if err := conforms(t, manifest); err != nil {
				t.Errorf("%s, %s: %v", path, manifest.Get("kind"), err)
			}
		}
	}
}

func TestDeploySchemasCatchMistakes(t *testing.T) {
	t.Parallel()
	for _, mistake := range []struct{ path, right, wrong string }{
		{gatewayPolicies, "maxRequestBytes: 33554432", "maxRequestByte: 33554432"},
		{gatewayPolicies, "body: FullDuplexStreamed", "body: FULL_DUPLEX_STREAMED"},
		{harness.Path("deploy", "istio", "vendor.yaml"), "attempts: 0", "attempt: 0"},
		{traefikMiddleware, "forwardBody", "forwardbody"},
		{traefikMiddleware, "v1alpha1", "v1"},
	} {
		changed := parseManifests(t, harness.Edited(t, mistake.path, harness.Edit{Pattern: mistake.right, With: mistake.wrong}))
		if !slices.ContainsFunc(changed, func(manifest gjson.Result) bool { return conforms(t, manifest) != nil }) {
			t.Errorf("%s passes with %q", mistake.path, mistake.wrong)
		}
	}
	if conforms(t, gjson.Parse(`{"apiVersion":"v1","kind":"Service","spec":{"Ports":[]}}`)) == nil {
		t.Error("a Service passes with a misspelt field")
	}
}

// wantSameBut compares two objects, less some of their keys.
func wantSameBut(t *testing.T, got, want gjson.Result, keys ...string) {
	t.Helper()
	if !want.IsObject() {
		t.Fatalf("nothing to compare %s with", got)
	}
	for _, side := range []gjson.Result{got, want} {
		for key := range side.Map() {
			if a, b := got.Map()[key].Raw, want.Map()[key].Raw; a != b && !slices.Contains(keys, key) {
				t.Fatalf("%s is %s, want %s", key, a, b)
			}
		}
	}
}

func TestDeployMiddlewareIsTheOneThatIsRun(t *testing.T) {
	t.Parallel()
	run := readManifests(t, harness.Path("deploy", "traefik", "routes.yaml"))[0].Get("http.middlewares.toolgate.forwardAuth")
	middleware := readManifests(t, traefikMiddleware).get("Middleware", "spec.forwardAuth")
	wantSameBut(t, middleware, run, "address")
	if address := middleware.Get("address").Str; !strings.HasSuffix(address, ":9002/authz?headers=upstream&hosts=any") {
		t.Errorf("the address is %s", address)
	}
}
