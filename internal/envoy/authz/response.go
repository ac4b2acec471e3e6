package authz

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	typev3 "github.com/envoyproxy/go-control-plane/envoy/type/v3"
	"google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/structpb"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/filters"
	"toolgate.example/toolgate/internal/envoy/grpcwire"
	"toolgate.example/toolgate/internal/headers"
)

func allow(answer *engine.Answer, request *engine.Request) *authv3.CheckResponse {
	return &authv3.CheckResponse{
		Status:          &status.Status{Code: int32(codes.OK)},
		DynamicMetadata: ticket(answer),
		HttpResponse: &authv3.CheckResponse_OkResponse{OkResponse: &authv3.OkHttpResponse{
			Headers:              overwrite(filters.UpstreamHeaders(answer, request)),
			HeadersToRemove:      filters.HeadersToRemove(answer, request),
			ResponseHeadersToAdd: overwrite(answer.ClientHeaders()),
		}},
	}
}

// deny always sets the status: Envoy goes by that alone, and unset means allow.
func deny(answer *engine.Answer) *authv3.CheckResponse {
	denial := answer.Reply
	return &authv3.CheckResponse{
		Status:          &status.Status{Code: int32(codes.PermissionDenied)},
		DynamicMetadata: ticket(answer),
		HttpResponse: &authv3.CheckResponse_DeniedResponse{DeniedResponse: &authv3.DeniedHttpResponse{
			Status:  &typev3.HttpStatus{Code: typev3.StatusCode(denial.Status)},
			Headers: overwrite(listOf(denial.Header)),
			Body:    denial.Body,
		}},
	}
}

// ticket goes with a denial too, which Envoy shows to ext_proc like any response.
func ticket(answer *engine.Answer) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{grpcwire.TicketKey: structpb.NewStringValue(answer.Exchange.Ticket())}}
}

// listOf gives the names in lower case and in order, as Envoy has them.
func listOf(header http.Header) []headers.Header {
	var list []headers.Header
	for _, name := range slices.Sorted(maps.Keys(header)) {
		list = append(list, headers.Header{Name: strings.ToLower(name), Value: header.Get(name)})
	}
	return list
}

func overwrite(list []headers.Header) []*corev3.HeaderValueOption {
	options := make([]*corev3.HeaderValueOption, len(list))
	for i, header := range list {
		options[i] = &corev3.HeaderValueOption{
			Header:       &corev3.HeaderValue{Key: header.Name, Value: header.Value},
			AppendAction: corev3.HeaderValueOption_OVERWRITE_IF_EXISTS_OR_ADD,
		}
	}
	return options
}
