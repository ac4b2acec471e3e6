package extproc

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/protobuf/types/known/structpb"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/grpcwire"
	"toolgate.example/toolgate/internal/stream"
)

// ticketOf finds what ext_authz left, which neither client nor upstream can write.
func ticketOf(message *procv3.ProcessingRequest) string {
	left := message.GetMetadataContext().GetFilterMetadata()["envoy.filters.http.ext_authz"]
	return left.GetFields()[grpcwire.TicketKey].GetStringValue()
}

func headOf(message *procv3.ProcessingRequest) engine.Head {
	source := message.GetResponseHeaders()
	fields := source.GetHeaders().GetHeaders()
	head := engine.Head{
		Header:    make(http.Header, len(fields)),
		HasBody:   !source.GetEndOfStream(),
		Unreached: unreached(message),
	}
	for _, field := range fields {
		value := cmp.Or(string(field.GetRawValue()), field.GetValue())
		if field.GetKey() == ":status" {
			head.Status, _ = strconv.Atoi(value) // Envoy has parsed it
		} else {
			head.Header.Add(field.GetKey(), value)
		}
	}
	details := attributesOf(message)[codeDetails].GetStringValue()
	if head.Status == http.StatusNoContent && strings.HasSuffix(details, "_timeout") { // x-envoy-upstream-rq-timeout-alt-response
		head.Status = http.StatusGatewayTimeout
	}
	head.BrokenOff = slices.Contains(breakOffStatuses, head.Status) && details != "via_upstream"
	return head
}

const codeDetails = "response.code_details"

var (
	breakOffStatuses = []int{http.StatusRequestTimeout, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}
	// unconnected are the ways in which Envoy can fail to get a connection. An overflow is of its circuit breaker.
	unconnected = []string{"remote_connection_failure", "local_connection_failure", "connection_timeout", "overflow"}
)

func attributesOf(message *procv3.ProcessingRequest) map[string]*structpb.Value {
	return message.GetAttributes()["envoy.filters.http.ext_proc"].GetFields()
}

// isListening reports whether a response is a stream of events for a GET, on
// which a client hears whatever its server has to say.
func isListening(message *procv3.ProcessingRequest, head *engine.Head) bool {
	isGET := attributesOf(message)["request.method"].GetStringValue() == http.MethodGet
	return isGET && stream.MediaOf(head.Header) == stream.MediaSSE
}

// unreached reports whether the upstream never got the request. It goes by
// Envoy's own account of the response, since an upstream can copy the status
// and the text. The account covers only the last attempt.
func unreached(message *procv3.ProcessingRequest) bool {
	attributes := attributesOf(message)
	attempts, counted := attributes["upstream.request_attempt_count"]
	if !counted || attempts.GetNumberValue() > 1 {
		return false
	}
	details := attributes[codeDetails].GetStringValue()
	reason, reset := strings.CutPrefix(details, "upstream_reset_before_response_started{")
	if !reset {
		return details == "no_healthy_upstream"
	}
	reason, _, _ = strings.Cut(strings.TrimSuffix(reason, "}"), "|")
	return slices.Contains(unconnected, reason)
}

// whyHidden says why Envoy may not show a whole body, if that is so. An override
// is no cure, since Envoy ignores in silence one that it does not allow.
func whyHidden(config *procv3.ProtocolConfiguration) string {
	if config == nil {
		return "this proxy does not say how it sends bodies to ext_proc; use an Envoy that sends protocol_config"
	}
	mode := config.GetResponseBodyMode()
	switch mode {
	case buffered, streamed, duplex:
		return ""
	default:
		return "ext_proc has response_body_mode: " + mode.String() +
			"; set it to FULL_DUPLEX_STREAMED, or to BUFFERED with allow_mode_override"
	}
}
