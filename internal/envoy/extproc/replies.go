package extproc

import (
	"bytes"
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	filterv3 "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/ext_proc/v3"
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	typev3 "github.com/envoyproxy/go-control-plane/envoy/type/v3"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"toolgate.example/toolgate/internal/engine"
)

func headersReply(change *procv3.HeaderMutation, override *filterv3.ProcessingMode) *procv3.ProcessingResponse {
	headers := &procv3.HeadersResponse{Response: &procv3.CommonResponse{HeaderMutation: change}}
	return &procv3.ProcessingResponse{
		Response:     &procv3.ProcessingResponse_ResponseHeaders{ResponseHeaders: headers},
		ModeOverride: override,
	}
}

// unchanged answers most chunks of a stream.
var unchanged = &procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_ResponseBody{ResponseBody: &procv3.BodyResponse{}}}

func bodyReply(header *procv3.HeaderMutation, body *procv3.BodyMutation) *procv3.ProcessingResponse {
	if header == nil && body == nil {
		return unchanged
	}
	return &procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_ResponseBody{
		ResponseBody: &procv3.BodyResponse{Response: &procv3.CommonResponse{HeaderMutation: header, BodyMutation: body}},
	}}
}

func requestHeadersReply(change *procv3.HeaderMutation) *procv3.ProcessingResponse {
	return &procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_RequestHeaders{
		RequestHeaders: &procv3.HeadersResponse{Response: &procv3.CommonResponse{HeaderMutation: change}},
	}}
}

func requestBodyReply(header *procv3.HeaderMutation, body *procv3.BodyMutation) *procv3.ProcessingResponse {
	return &procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_RequestBody{
		RequestBody: &procv3.BodyResponse{Response: &procv3.CommonResponse{HeaderMutation: header, BodyMutation: body}},
	}}
}

func requestTrailersReply() *procv3.ProcessingResponse {
	return &procv3.ProcessingResponse{
		Response: &procv3.ProcessingResponse_RequestTrailers{RequestTrailers: &procv3.TrailersResponse{}},
	}
}

func trailersReply() *procv3.ProcessingResponse {
	return &procv3.ProcessingResponse{
		Response: &procv3.ProcessingResponse_ResponseTrailers{ResponseTrailers: &procv3.TrailersResponse{}},
	}
}

// rewrite turns a chunk into what is released. No mutation passes the chunk as it is.
func rewrite(chunk, released []byte) *procv3.BodyMutation {
	switch {
	case bytes.Equal(chunk, released):
		return nil
	case len(released) == 0:
		return &procv3.BodyMutation{Mutation: &procv3.BodyMutation_ClearBody{ClearBody: true}}
	default:
		return &procv3.BodyMutation{Mutation: &procv3.BodyMutation_Body{Body: released}}
	}
}

func duplexChunk(body []byte, end bool) *procv3.BodyMutation {
	return &procv3.BodyMutation{Mutation: &procv3.BodyMutation_StreamedResponse{
		StreamedResponse: &procv3.StreamedBodyResponse{Body: body, EndOfStream: end},
	}}
}

// immediateReply has Envoy answer the client itself. details is for its access log.
func immediateReply(release engine.Release, details string) *procv3.ProcessingResponse {
	status := cmp.Or(release.Status, http.StatusBadGateway)
	immediate := &procv3.ImmediateResponse{
		Status:  &typev3.HttpStatus{Code: typev3.StatusCode(status)},
		Headers: mutation(release.Header),
		Body:    release.Body,
		Details: details,
	}
	return &procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_ImmediateResponse{ImmediateResponse: immediate}}
}

// mutation sets each header over the upstream's, and removes those with no value.
// After even an empty one, Envoy fails a response that is over its limits on headers.
func mutation(header http.Header) *procv3.HeaderMutation {
	if len(header) == 0 {
		return nil
	}
	change := &procv3.HeaderMutation{}
	for name, values := range header {
		name = strings.ToLower(name)
		if len(values) == 0 {
			change.RemoveHeaders = append(change.RemoveHeaders, name)
		}
		for i, value := range values {
			change.SetHeaders = append(change.SetHeaders, &corev3.HeaderValueOption{
				Header: &corev3.HeaderValue{Key: name, RawValue: []byte(value)},
				Append: wrapperspb.Bool(i > 0), // ext_proc ignores its successor, append_action
			})
		}
	}
	return change
}

// withLength is the mutation for a body that may change. With no length, it is sent in chunks.
func (e *exchange) withLength(header http.Header, length []string) *procv3.HeaderMutation {
	stated := e.head.Header["Content-Length"]
	if stated == nil || slices.Equal(stated, length) {
		return e.responseMutation(header)
	}
	all := http.Header{"Content-Length": length}
	maps.Copy(all, header)
	return e.responseMutation(all)
}

// responseMutation also tells the client of the decision on its request, if that was made here.
func (e *exchange) responseMutation(header http.Header) *procv3.HeaderMutation {
	if e.request.clientHeader == nil {
		return mutation(header)
	}
	all := maps.Clone(e.request.clientHeader)
	maps.Copy(all, header)
	return mutation(all)
}
