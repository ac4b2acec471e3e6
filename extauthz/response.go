package extauthz

import (
	"net/http"
	"slices"
	"strings"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	typev3 "github.com/envoyproxy/go-control-plane/envoy/type/v3"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"

	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy"
)

func allow(decision *policy.Decision, sent http.Header) *authv3.CheckResponse {
	upstream := reply.UpstreamHeaders(decision)
	return &authv3.CheckResponse{
		Status: &status.Status{Code: int32(codes.OK)},
		HttpResponse: &authv3.CheckResponse_OkResponse{OkResponse: &authv3.OkHttpResponse{
			Headers:              overwrite(upstream),
			HeadersToRemove:      forged(sent, upstream),
			ResponseHeadersToAdd: overwrite(reply.ClientHeaders(decision)),
		}},
	}
}

// deny always sets the status: Envoy goes by that alone, and unset means allow.
func deny(decision *policy.Decision) *authv3.CheckResponse {
	denial := reply.Denial(decision)
	return &authv3.CheckResponse{
		Status: &status.Status{Code: int32(codes.PermissionDenied)},
		HttpResponse: &authv3.CheckResponse_DeniedResponse{DeniedResponse: &authv3.DeniedHttpResponse{
			Status:  &typev3.HttpStatus{Code: typev3.StatusCode(denial.Status)},
			Headers: overwrite(denial.Headers),
			Body:    denial.Body,
		}},
	}
}

// forged lists the client's x-toolgate-* headers, less those that are being
// overwritten: Envoy removes after it sets.
func forged(sent http.Header, overwritten []reply.Header) (names []string) {
	for name := range sent {
		if !reply.IsOurs(name) {
			continue
		}
		name = strings.ToLower(name)
		if !slices.ContainsFunc(overwritten, func(h reply.Header) bool { return h.Name == name }) {
			names = append(names, name)
		}
	}
	return names
}

func overwrite(headers []reply.Header) []*corev3.HeaderValueOption {
	options := make([]*corev3.HeaderValueOption, len(headers))
	for i, header := range headers {
		options[i] = &corev3.HeaderValueOption{
			Header:       &corev3.HeaderValue{Key: header.Name, Value: header.Value},
			AppendAction: corev3.HeaderValueOption_OVERWRITE_IF_EXISTS_OR_ADD,
		}
	}
	return options
}
