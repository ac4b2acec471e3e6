package extproc

import (
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// passRequest lets a part of the request by. Requests are judged by ext_authz.
func (e *exchange) passRequest(message *procv3.ProcessingRequest) error {
	answer := &procv3.ProcessingResponse{}
	switch part := message.GetRequest().(type) {
	case *procv3.ProcessingRequest_RequestHeaders:
		answer.Response = &procv3.ProcessingResponse_RequestHeaders{RequestHeaders: &procv3.HeadersResponse{}}
	case *procv3.ProcessingRequest_RequestBody:
		echo := &procv3.CommonResponse{}
		if e.config.GetRequestBodyMode() == duplex {
			echo.BodyMutation = duplexChunk(part.RequestBody.GetBody(), part.RequestBody.GetEndOfStream())
		}
		answer.Response = &procv3.ProcessingResponse_RequestBody{RequestBody: &procv3.BodyResponse{Response: echo}}
	case *procv3.ProcessingRequest_RequestTrailers:
		answer.Response = &procv3.ProcessingResponse_RequestTrailers{RequestTrailers: &procv3.TrailersResponse{}}
	default:
		return status.Error(codes.Unimplemented, "toolgate does not know this kind of ext_proc message")
	}
	return e.stream.Send(answer)
}
