package authz

import (
	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	"google.golang.org/protobuf/encoding/protowire"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/filters"
	"toolgate.example/toolgate/internal/envoy/grpcwire"
	"toolgate.example/toolgate/internal/headers"
)

// encodeAllow does quickly what calling allow and encoding its message do.
func encodeAllow(answer *engine.Answer, request *engine.Request) []byte {
	var scratch [2048]byte
	ok := appendHeaders(scratch[:0], 2, filters.UpstreamHeaders(answer, request))
	for _, name := range filters.HeadersToRemove(answer, request) {
		ok = appendText(ok, 5, name)
	}
	ok = appendHeaders(ok, 6, answer.ClientHeaders())

	ticket := answer.Exchange.Ticket()
	value := fieldSize(len(ticket))
	entry := fieldSize(len(grpcwire.TicketKey)) + fieldSize(value)
	out := make([]byte, 0, fieldSize(0)+fieldSize(len(ok))+fieldSize(fieldSize(entry)))
	out = appendOpening(out, 1, 0)                      // status, whose zero code is OK
	out = append(appendOpening(out, 3, len(ok)), ok...) // ok_response
	out = appendOpening(out, 4, fieldSize(entry))       // dynamic_metadata
	out = appendText(appendOpening(out, 1, entry), 1, grpcwire.TicketKey)
	return appendText(appendOpening(out, 2, value), 3, ticket)
}

// appendHeaders writes each as a HeaderValueOption.
func appendHeaders(out []byte, field byte, list []headers.Header) []byte {
	action := [...]byte{3 << 3, byte(corev3.HeaderValueOption_OVERWRITE_IF_EXISTS_OR_ADD)}
	for _, header := range list {
		size := fieldSize(len(header.Name)) + fieldSize(len(header.Value))
		out = appendOpening(appendOpening(out, field, fieldSize(size)+len(action)), 1, size)
		out = append(appendText(appendText(out, 1, header.Name), 2, header.Value), action[:]...)
	}
	return out
}

// fieldSize is that of a field, numbered under 16, with content of a size.
func fieldSize(content int) int { return 1 + protowire.SizeBytes(content) }

func appendOpening(out []byte, field byte, size int) []byte {
	return protowire.AppendVarint(append(out, field<<3|byte(protowire.BytesType)), uint64(size))
}

func appendText(out []byte, field byte, text string) []byte {
	return append(appendOpening(out, field, len(text)), text...)
}
