package extproc

import (
	"testing"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/protobuf/types/known/structpb"
)

func withAttribute(name, value string) *procv3.ProcessingRequest {
	fields := map[string]*structpb.Value{name: structpb.NewStringValue(value)}
	return &procv3.ProcessingRequest{Attributes: map[string]*structpb.Struct{"envoy.filters.http.ext_proc": {Fields: fields}}}
}

func TestARouteNameSaysWhetherItTakesAnyHost(t *testing.T) {
	for name, want := range map[string]bool{
		"httproute/tools/agents/rule/0/match/0/*":               true,
		"httproute/tools/agents/rule/2/match/-1/*_example_org":  true,
		"httproute/tools/agents/rule/0/match/0/api_example_org": false,
		"api/*": false,
		"":      false,
	} {
		if got := routeTakesAnyHost(withAttribute(routeName, name)); got != want {
			t.Errorf("%q: got %v", name, got)
		}
	}
}

func TestAnAnnotationNamesThePack(t *testing.T) {
	annotated := func(key, value string) string {
		return `filter_metadata { key: "envoy-gateway" value { fields { key: "resources" value { list_value { values { struct_value {` +
			` fields { key: "annotations" value { struct_value { fields { key: "` + key + `" value { string_value: "` + value + `" } } } } } } } } } } } }`
	}
	for text, want := range map[string]string{
		annotated(packKey, "support"):              "support",
		"marker  " + annotated(packKey, "support"): "support",
		annotated("note", packKey):                 "",
		"":                                         "",
	} {
		if got, err := packOfRoute(withAttribute(routeMetadata, text)); got != want || err != nil {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
	if _, err := packOfRoute(withAttribute(routeMetadata, annotated(packKey, `"`))); err == nil {
		t.Error("metadata that cannot be read names no pack, so another could be chosen")
	}
}
