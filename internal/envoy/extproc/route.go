package extproc

import (
	"strings"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/protobuf/encoding/prototext"
)

// Envoy Gateway cannot set a gRPC call's metadata, so these attributes say what the route would have said there.
const (
	routeName     = "xds.route_name"
	routeMetadata = "xds.route_metadata"
)

// routeTakesAnyHost reports whether Envoy Gateway's route has a wildcard for its host.
// It names a route KIND/NAMESPACE/NAME/rule/N/match/N/HOST.
func routeTakesAnyHost(message *procv3.ProcessingRequest) bool {
	name := attributesOf(message)[routeName].GetStringValue()
	return strings.Contains(name, "/rule/") && strings.Contains(name, "/*")
}

// packOfRoute returns the annotation gateway.envoyproxy.io/toolgate-pack of an HTTPRoute, if it has one.
func packOfRoute(message *procv3.ProcessingRequest) (string, error) {
	text := attributesOf(message)[routeMetadata].GetStringValue()
	if !strings.Contains(text, packKey) {
		return "", nil
	}
	// Protobuf may put a marker before the first field of a message that it prints.
	text = text[max(strings.Index(text, "filter_metadata"), 0):]
	var metadata corev3.Metadata
	if err := prototext.Unmarshal([]byte(text), &metadata); err != nil {
		return "", err
	}
	for _, resource := range metadata.GetFilterMetadata()["envoy-gateway"].GetFields()["resources"].GetListValue().GetValues() {
		annotations := resource.GetStructValue().GetFields()["annotations"].GetStructValue()
		if name := annotations.GetFields()[packKey].GetStringValue(); name != "" {
			return name, nil
		}
	}
	return "", nil
}
