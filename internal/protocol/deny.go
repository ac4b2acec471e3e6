package protocol

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// Deny writes the reply to a request that was not allowed. Its status may be 200.
func Deny(denial *Denial) *decision.Reply {
	reply := &decision.Reply{Status: denial.Status(), Header: http.Header{}}
	for _, header := range headers.ForClient(&denial.Decision) {
		reply.Header.Set(header.Name, header.Value)
	}
	reply.Header.Set("Content-Type", "application/json")
	if denial.Verdict == decision.Replay {
		writeReplay(denial, reply)
		return reply
	}
	addRetryHeaders(denial, reply.Header)
	protocolNamed(denial.Client.API).Deny(denial, reply)
	return reply
}

// addRetryHeaders tell the client whether to try again, when, and with what.
func addRetryHeaders(denial *Denial, header http.Header) {
	code := denial.Code
	retryHelps := code.Status() == http.StatusServiceUnavailable || code == decision.InFlight || code == decision.BudgetExceeded
	if !retryHelps {
		header.Set("X-Should-Retry", "false")
	}
	if denial.RetryAfter > 0 {
		seconds := int(math.Ceil(denial.RetryAfter.Seconds()))
		header.Set("Retry-After", strconv.Itoa(seconds))
	}
	if code == decision.Unauthenticated {
		challenge := `Bearer realm="toolgate"`
		if denial.BadToken {
			challenge += `, error="invalid_token"`
		}
		header.Set("Www-Authenticate", challenge)
	}
}

// writeReplay answers a repeated call with the first one's result.
func writeReplay(denial *Denial, reply *decision.Reply) {
	stored := denial.Stored
	if stored == nil || !utf8.Valid(stored.Body) { // Envoy takes only text from a check
		reply.Status = http.StatusOK
		reply.Body = `{"message":` + strictjson.Quote(wire.ResultNotKept(denial)) + `}`
	} else {
		reply.Status = cmp.Or(stored.Status, http.StatusOK)
		reply.Body = string(stored.Body)
		reply.Header.Del("Content-Type")
		if stored.ContentType != "" {
			reply.Header.Set("Content-Type", strings.ToValidUTF8(stored.ContentType, ""))
		}
	}
	if replayer, ok := protocolNamed(denial.Client.API).(wire.Replayer); ok {
		replayer.Replay(denial, reply)
	}
	if denial.Client.StatusOnly { // a 2xx would let the call run again
		reply.Status = http.StatusConflict
	}
}
