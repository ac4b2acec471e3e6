package filters

import (
	"context"
	"maps"
	"slices"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	"google.golang.org/grpc/metadata"
)

// Trace returns Envoy's span for this very gRPC call, if it has one.
func Trace(ctx context.Context) string { return CallMetadata(ctx, "traceparent") }

// CallMetadata returns the last value that the gRPC call has for a key.
func CallMetadata(ctx context.Context, key string) string {
	values := metadata.ValueFromIncomingContext(ctx, key)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// VerifiedClaims returns the token that Envoy's jwt_authn filter passed. Each
// provider writes under a key of its own, so the first with a subject is taken.
func VerifiedClaims(forwarded *corev3.Metadata) map[string]any {
	payloads := forwarded.GetFilterMetadata()["envoy.filters.http.jwt_authn"].GetFields()
	if len(payloads) == 0 {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(payloads)) {
		if claims := payloads[key].GetStructValue(); claims.GetFields()["sub"].GetStringValue() != "" {
			return claims.AsMap()
		}
	}
	return nil
}
