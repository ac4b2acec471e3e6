package cohere

import (
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// Deny implements wire.RequestProtocol.
func (Protocol) Deny(denial *wire.Denial, reply *decision.Reply) {
	reply.Body = errorBody(denial)
}

// errorBody is what Cohere's SDKs raise a readable error from.
func errorBody(denial *wire.Denial) string {
	return `{"message":` + strictjson.Quote(denial.Reason()) + `}`
}
