package extauthz

import (
	"slices"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	typev3 "github.com/envoyproxy/go-control-plane/envoy/type/v3"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy"
)

// maxRetries outranks a route's retry_policy. Envoy's router keeps it from the upstream.
const maxRetries = "x-envoy-max-retries"

func upstreamHeaders(decision *policy.Decision, request *policy.Request) []reply.Header {
	headers := reply.UpstreamHeaders(decision)
	if decision.Wire.ReadsResponse && !signsEncoding(request) {
		headers = append(headers, reply.Header{Name: "accept-encoding", Value: "identity"})
	}
	if decision.Wire.RunsOnce {
		headers = append(headers, reply.Header{Name: maxRetries, Value: "0"})
	}
	return headers
}

// headersToRemove spares maxRetries, since Envoy removes after it sets.
func headersToRemove(decision *policy.Decision, request *policy.Request) []string {
	return slices.DeleteFunc(reply.HeadersToRemove(decision, request.Header), func(name string) bool { return name == maxRetries })
}

func allow(decision *policy.Decision, request *policy.Request) *authv3.CheckResponse {
	return &authv3.CheckResponse{
		Status:          &status.Status{Code: int32(codes.OK)},
		DynamicMetadata: ticket(decision),
		HttpResponse: &authv3.CheckResponse_OkResponse{OkResponse: &authv3.OkHttpResponse{
			Headers:              overwrite(upstreamHeaders(decision, request)),
			HeadersToRemove:      headersToRemove(decision, request),
			ResponseHeadersToAdd: overwrite(reply.ClientHeaders(decision)),
		}},
	}
}

// deny always sets the status: Envoy goes by that alone, and unset means allow.
func deny(decision *policy.Decision) *authv3.CheckResponse {
	denial := reply.Denial(decision)
	return &authv3.CheckResponse{
		Status:          &status.Status{Code: int32(codes.PermissionDenied)},
		DynamicMetadata: ticket(decision),
		HttpResponse: &authv3.CheckResponse_DeniedResponse{DeniedResponse: &authv3.DeniedHttpResponse{
			Status:  &typev3.HttpStatus{Code: typev3.StatusCode(denial.Status)},
			Headers: overwrite(denial.Headers),
			Body:    denial.Body,
		}},
	}
}

// ticket goes with a denial too, which Envoy shows to ext_proc like any response.
func ticket(decision *policy.Decision) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{reply.TicketKey: structpb.NewStringValue(decision.Ticket)}}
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
