package protocol

import (
	"net/http"

	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/policy/decision"
)

// Deny writes the reply to a request that was not allowed. Its status may be 200.
func Deny(denial *Denial) *decision.Reply {
	written := reply.Denial(denial)
	header := http.Header{}
	for _, one := range written.Headers {
		header.Set(one.Name, one.Value)
	}
	return &decision.Reply{Status: written.Status, Header: header, Body: written.Body}
}
