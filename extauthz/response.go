package extauthz

import (
	"net/http"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	typev3 "github.com/envoyproxy/go-control-plane/envoy/type/v3"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"

	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy"
)

func allow(decision *policy.Decision, sent http.Header) *authv3.CheckResponse {
	return &authv3.CheckResponse{
		Status: &status.Status{Code: int32(codes.OK)},
		HttpResponse: &authv3.CheckResponse_OkResponse{OkResponse: &authv3.OkHttpResponse{
			Headers:              overwrite(reply.UpstreamHeaders(decision)),
			HeadersToRemove:      reply.HeadersToRemove(decision, sent),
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
