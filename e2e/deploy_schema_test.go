package e2e_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"toolgate.example/toolgate/e2e/harness"
)

var builtInKinds = map[string]func(text string) error{
	"apps/v1 Deployment":                     decodesAs[appsv1.Deployment],
	"v1 ConfigMap":                           decodesAs[corev1.ConfigMap],
	"v1 PersistentVolumeClaim":               decodesAs[corev1.PersistentVolumeClaim],
	"v1 ServiceAccount":                      decodesAs[corev1.ServiceAccount],
	"autoscaling/v2 HorizontalPodAutoscaler": decodesAs[autoscalingv2.HorizontalPodAutoscaler],
	"networking.k8s.io/v1 Ingress":           decodesAs[networkingv1.Ingress],
	"v1 Service":                             decodesAs[corev1.Service],
	"networking.k8s.io/v1 NetworkPolicy":     decodesAs[networkingv1.NetworkPolicy],
	"policy/v1 PodDisruptionBudget":          decodesAs[policyv1.PodDisruptionBudget],

	"admissionregistration.k8s.io/v1 ValidatingAdmissionPolicy":        decodesAs[admissionv1.ValidatingAdmissionPolicy],
	"admissionregistration.k8s.io/v1 ValidatingAdmissionPolicyBinding": decodesAs[admissionv1.ValidatingAdmissionPolicyBinding],
}

func decodesAs[T any](text string) error {
	unknown, err := strictjson.UnmarshalStrict([]byte(text), new(T))
	return errors.Join(append(unknown, err)...)
}

// The CRDs are read from their projects' modules, none of which is compiled.
var (
	istioCRDs      = publishedCRDs("istio.io/api@v1.32.2", "kubernetes/customresourcedefinitions.gen.yaml")
	gatewayAPICRDs = publishedCRDs(envoyGatewayModule, "charts/gateway-helm/charts/crds/crds/gatewayapi-crds.yaml")

	crdsOfGroup = map[string]func() ([]string, error){
		"networking.istio.io":       istioCRDs,
		"security.istio.io":         istioCRDs,
		"gateway.networking.k8s.io": gatewayAPICRDs,
		"gateway.envoyproxy.io":     publishedCRDs(envoyGatewayModule, "charts/gateway-helm/charts/crds/crds/generated/*policies.yaml"),
		"traefik.io":                publishedCRDs("github.com/traefik/traefik/v3@v3.7.13", "docs/content/reference/dynamic-configuration/traefik.io_middlewares.yaml"),
		"monitoring.coreos.com":     publishedCRDs("github.com/prometheus-operator/prometheus-operator@v0.93.0", "example/prometheus-operator-crd/*_servicemonitors.yaml"),
	}
)

const envoyGatewayModule = "github.com/envoyproxy/gateway@v1.9.1"

func publishedCRDs(module, pattern string) func() ([]string, error) {
	return sync.OnceValues(func() ([]string, error) {
		output, err := exec.Command("go", "mod", "download", "-json", module).Output() //nolint:gosec // The modules are named above.
		if err != nil {
			return nil, fmt.Errorf("go mod download %s: %w\n%s", module, err, output)
		}
		return filepath.Glob(filepath.Join(gjson.GetBytes(output, "Dir").Str, pattern))
	})
}

// manifests are the documents of a YAML file, as JSON.
type manifests []gjson.Result

var documentBreak = regexp.MustCompile(`(?m)^---$`)

func parseManifests(t *testing.T, text string) (all manifests) {
	t.Helper()
	for _, document := range documentBreak.Split(text, -1) {
		converted, err := yaml.YAMLToJSONStrict([]byte(document))
		if err != nil {
			t.Fatalf("%v in:\n%s", err, document)
		}
		if parsed := gjson.ParseBytes(converted); parsed.IsObject() {
			all = append(all, parsed)
		}
	}
	return all
}

var parsedFiles sync.Map

func readManifests(t *testing.T, paths ...string) (all manifests) {
	t.Helper()
	for _, path := range paths {
		once, _ := parsedFiles.LoadOrStore(path, sync.OnceValue(func() manifests { return parseManifests(t, harness.ReadFile(t, path)) }))
		parse, _ := once.(func() manifests)
		all = append(all, parse()...)
	}
	return all
}

// get follows a gjson path into the first manifest of a kind.
func (all manifests) get(kind, path string) gjson.Result {
	for _, manifest := range all {
		if manifest.Get("kind").Str == kind {
			return manifest.Get(path)
		}
	}
	return gjson.Result{}
}

// conforms checks a manifest against its Go type or its CRD's schema, less the CEL rules.
func conforms(t *testing.T, manifest gjson.Result) error {
	t.Helper()
	apiVersion := manifest.Get("apiVersion").Str
	kind := manifest.Get("kind").Str
	if decode, ok := builtInKinds[apiVersion+" "+kind]; ok {
		return decode(manifest.Raw)
	}
	group := filepath.Dir(apiVersion)
	version := filepath.Base(apiVersion)
	if crdsOfGroup[group] == nil {
		return fmt.Errorf("no type for %s %s", apiVersion, kind)
	}
	files, err := crdsOfGroup[group]()
	if err != nil {
		t.Fatal(err)
	}
	for _, crd := range readManifests(t, files...) {
		served := crd.Get(fmt.Sprintf("spec.versions.#(name==%q)", version))
		if crd.Get("spec.group").Str == group && crd.Get("spec.names.kind").Str == kind && served.Get("served").Bool() {
			return errors.Join(
				decodesAs[customResource](manifest.Raw),
				fitsSchema(served.Get("schema.openAPIV3Schema.properties.spec"), manifest.Get("spec")))
		}
	}
	return fmt.Errorf("no CRD serves %s %s", apiVersion, kind)
}

type customResource struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     json.RawMessage   `json:"spec"`
}

func fitsSchema(published, spec gjson.Result) error {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(published.Raw), &schema); err != nil {
		return err
	}
	refuseUnknownFields(&schema)
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(spec.Value())
}

// refuseUnknownFields does what the API server's strict field validation does.
func refuseUnknownFields(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	refuseUnknownFields(schema.Items)
	refuseUnknownFields(schema.AdditionalProperties)
	for _, property := range schema.Properties {
		refuseUnknownFields(property)
	}
	if schema.Type == "object" && schema.AdditionalProperties == nil && schema.Extra["x-kubernetes-preserve-unknown-fields"] == nil {
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
}
