package e2e_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// maxBody is toolgate's default limit, and the shipped Envoy's.
const maxBody = 32 << 20

// inEachFraming runs a test with the request sent in each way that HTTP has to
// mark the end of a body.
func inEachFraming(t *testing.T, sent request, test func(*testing.T, request)) {
	t.Helper()
	for name, framing := range map[string]request{
		"content-length":          {},
		"chunked":                 {NoLength: true},
		"HTTP/2":                  {HTTP2: true},
		"HTTP/2 without a length": {HTTP2: true, NoLength: true},
	} {
		sent.HTTP2 = framing.HTTP2
		sent.NoLength = framing.NoLength
		t.Run(name, func(t *testing.T) { test(t, sent) })
	}
}

func TestShippedLimit(t *testing.T) {
	t.Parallel()
	gate := weatherGate(t)
	judges(t, gate, func(tool string) request { return request{Body: offerOfSize(maxBody, tool)} })

	// Envoy refuses this by itself.
	response := gate.Proxy.Send(t, request{Body: offerOfSize(maxBody+1, declared), HTTP2: true})
	if response.Status != http.StatusRequestEntityTooLarge {
		t.Errorf("want 413, got %+v", response)
	}
	gate.WantNothingUpstream(t)
}

// A gRPC error in place of a denial would let these requests through.
func TestLimitBelowEnvoysHoldsWhenEnvoyFailsOpen(t *testing.T) {
	t.Parallel()
	serve := harness.Serve{Pack: harness.WritePack(t, weatherPack), Flags: []string{"--max-body", "4096"}}
	gate := harness.StartGate(t, serve, nil, harness.Set("failure_mode_allow", "true"))
	gate.Allows(t, request{Body: offerOfSize(4096, declared)})
	for _, size := range []int{4097, 5 << 20, maxBody} {
		t.Run(strconv.Itoa(size), func(t *testing.T) {
			gate.Denies(t, request{Body: offerOfSize(size, undeclared)}, http.StatusRequestEntityTooLarge, "too_large")
		})
	}
}

func TestPartialBodies(t *testing.T) {
	t.Parallel()
	const limit = 1024
	gate := weatherGate(t, partialBody, harness.Set("max_request_bytes", strconv.Itoa(limit)))
	judges(t, gate, plainOffer)

	// What fits in the buffer offers no tool.
	head := strings.Repeat(" ", limit)
	tail := offer(undeclared)
	cut := request{Body: head + tail, Header: http.Header{"X-Envoy-Auth-Partial-Body": {"false"}}}
	inEachFraming(t, cut, func(t *testing.T, sent request) {
		gate.Denies(t, sent, http.StatusRequestEntityTooLarge, "too_large")
	})

	// Envoy does not call a buffer partial that is exactly full. The rest is
	// never sent here, so the answer rests on the first part alone.
	t.Run("buffer exactly full", func(t *testing.T) {
		start := fmt.Sprintf("POST /v1/chat/completions HTTP/1.1\r\nHost: llm.test\r\nContent-Length: %d\r\n\r\n", len(cut.Body))
		gate.WantDenied(t, gate.Proxy.SendRaw(t, start+head), http.StatusRequestEntityTooLarge, "too_large")
	})
	// Without a length, the check is the same whether or not more chunks
	// follow, so blanks must not count as no body.
	t.Run("buffer exactly full of chunks", func(t *testing.T) {
		response := gate.Proxy.Send(t, request{Body: head, NoLength: true})
		if response.Header.Get("X-Toolgate-Verdict") != "block" {
			t.Errorf("want a block, got %+v", response)
		}
	})
}

// With neither a length nor a content type, such an Envoy describes a request
// with a body exactly as it does a bodiless POST, so that case is not here.
func TestEnvoyThatSendsNoBody(t *testing.T) {
	t.Parallel()
	gate := weatherGate(t, noBody)
	gate.Allows(t, request{Method: http.MethodGet, Path: "/v1/models"})
	gate.Allows(t, request{Path: "/v1/batches/b/cancel"})
	gate.Denies(t, request{Body: offer(undeclared), Header: http.Header{"Content-Type": nil}}, http.StatusInternalServerError, "body_unavailable")

	for name, header := range map[string]http.Header{
		"plain":                  nil,
		"claims to be inspected": {"X-Envoy-Auth-Partial-Body": {"false"}},
	} {
		t.Run(name, func(t *testing.T) {
			inEachFraming(t, request{Body: offer(undeclared), Header: header}, func(t *testing.T, sent request) {
				gate.Denies(t, sent, http.StatusInternalServerError, "body_unavailable", "with_request_body")
			})
		})
	}
}
