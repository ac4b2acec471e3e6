package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

var duplexRequests = harness.Set("request_body_mode", "FULL_DUPLEX_STREAMED")

// inEachRequestMode runs a test under the set-ups in which ext_proc alone can judge a request.
func inEachRequestMode(t *testing.T, test func(t *testing.T, edits ...harness.Edit)) {
	t.Helper()
	harness.InEachMode(t, test)
	t.Run("duplex requests", func(t *testing.T) { test(t, duplexRequests) })
}

func aloneGate(t *testing.T, pack string, upstream http.HandlerFunc, edits ...harness.Edit) *harness.Gate {
	t.Helper()
	return harness.ExtProcAlone.Start(t, harness.Serve{Pack: harness.WritePack(t, pack)}, upstream, edits...)
}

func answerNothing(http.ResponseWriter, *http.Request) {}

func TestAloneJudgesRequestsOfEveryForm(t *testing.T) {
	t.Parallel()
	inEachRequestMode(t, func(t *testing.T, edits ...harness.Edit) {
		gate := aloneGate(t, weatherPack, answerNothing, edits...)
		for _, form := range []request{{}, {HTTP2: true}, {NoLength: true}, {HTTP2: true, NoLength: true}} {
			for _, size := range []int{200, 3 << 20} {
				judges(t, gate, func(tool string) request {
					form.Body = offerOfSize(size, tool)
					return form
				})
			}
		}
		gate.Allows(t, request{Body: offerOfSize(20<<20, declared), HTTP2: true})
		gate.Allows(t, request{Method: http.MethodGet, Path: "/v1/models"})
		gate.Allows(t, request{Path: "/v1/responses/r/cancel"})
		gate.Allows(t, request{Path: "/v1/responses/r/cancel", HTTP2: true, NoLength: true})

		gate.Toolgate.Kill()
		if response := gate.Proxy.Send(t, plainOffer(declared)); response.Status != http.StatusServiceUnavailable {
			t.Errorf("with toolgate down: %+v", response)
		}
		gate.WantNothingUpstream(t)
	})
}

func TestAloneJudgesResponses(t *testing.T) {
	t.Parallel()
	inEachRequestMode(t, func(t *testing.T, edits ...harness.Edit) {
		judgesWhole(t, aloneGate(t, proposalPack, answerWhole, edits...))

		resume := make(chan struct{})
		stream := aloneGate(t, proposalPack, pausing(resume), edits...).Proxy.Open(t, askFor(undeclared))
		stream.Await(textDelta("Hello"))
		close(resume)
		blocked := wholeStream(t, stream)
		wantNoLeak(t, blocked.Body)
		harness.WantMentions(t, blocked.Body, "undeclared_tool", decisionID(blocked))
	})
}

func TestAloneRefusesWhatItCannotHoldBack(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"NONE", "STREAMED", "BUFFERED_PARTIAL"} {
		t.Run(mode, func(t *testing.T) {
			gate := aloneGate(t, weatherPack, answerNothing, harness.Set("request_body_mode", mode))
			gate.Denies(t, plainOffer(declared), http.StatusInternalServerError, "body_unavailable", "request_body_mode: BUFFERED")
			gate.Allows(t, request{Method: http.MethodGet, Path: "/v1/models"})
			gate.Allows(t, request{Path: "/v1/realtime", Body: "not inspected"})
		})
	}
	t.Run("no headers", func(t *testing.T) {
		gate := aloneGate(t, weatherPack, answerNothing, harness.Set("request_header_mode", "SKIP"))
		harness.WantMentions(t, gate.Proxy.Send(t, plainOffer(declared)).Body, "request_header_mode: SEND")
		for _, received := range gate.Upstream.Take() { // in this mode Envoy does not hold the headers back
			if received.Body != "" {
				t.Errorf("the upstream got %+v", received)
			}
		}
	})
}

func TestAloneWithABodyPastTheLimit(t *testing.T) {
	t.Parallel()
	inEachRequestMode(t, func(t *testing.T, edits ...harness.Edit) {
		serve := harness.Serve{Pack: harness.WritePack(t, weatherPack), Flags: []string{"--max-body", "256KiB"}}
		gate := harness.ExtProcAlone.Start(t, serve, nil, edits...)
		for _, noLength := range []bool{false, true} {
			large := request{Body: offerOfSize(2<<20, declared), HTTP2: true, NoLength: noLength}
			gate.Denies(t, large, http.StatusRequestEntityTooLarge, "too_large")
			large.Path = "/v1/realtime"
			gate.Allows(t, large)
		}
	})
}

// postWithTrailer sends a body, which may be empty, and a trailer after it.
func postWithTrailer(t *testing.T, gate *harness.Gate, body string) harness.Response {
	t.Helper()
	chunk := ""
	if body != "" {
		chunk = fmt.Sprintf("%x\r\n%s\r\n", len(body), body)
	}
	return gate.Proxy.SendRaw(t, "POST /v1/chat/completions HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n"+chunk+"0\r\nX-Sum: 1\r\n\r\n")
}

func TestAloneJudgesARequestWithTrailers(t *testing.T) {
	t.Parallel()
	inEachRequestMode(t, func(t *testing.T, edits ...harness.Edit) {
		edits = append(edits, harness.Before("use_remote_address", "http_protocol_options: {enable_trailers: true}"))
		gate := aloneGate(t, weatherPack, answerNothing, edits...)
		gate.WantAllowed(t, postWithTrailer(t, gate, offer(declared)))
		gate.WantDenied(t, postWithTrailer(t, gate, offer(undeclared)), http.StatusForbidden, "undeclared_tool")
		postWithTrailer(t, gate, "")
		for _, got := range gate.Upstream.Take() {
			if got.Header.Get("X-Toolgate-Verdict") != "allow" {
				t.Errorf("the upstream got a request that was not judged: %+v", got)
			}
		}
	})
}

func TestAloneAndWebSockets(t *testing.T) {
	t.Parallel()
	const upgrade = "GET %s HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Key: a2V5\r\n\r\n"
	inEachRequestMode(t, func(t *testing.T, edits ...harness.Edit) {
		gate := aloneGate(t, weatherPack, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "declined") }, edits...)
		gate.WantDenied(t, gate.Proxy.SendRaw(t, fmt.Sprintf(upgrade, "/v1/responses")), http.StatusUpgradeRequired, "unsupported_body")
		gate.Proxy.SendRaw(t, fmt.Sprintf(upgrade, "/v1/realtime"))
		if got := gate.Upstream.Take(); len(got) != 1 || got[0].Header.Get("Upgrade") != "websocket" {
			t.Errorf("on a route that is not read, the upstream got %+v", got)
		}
	})
}

func TestAloneTakesThePackFromTheRoute(t *testing.T) {
	t.Parallel()
	packs := harness.WriteFiles(t, map[string]string{"strict.yaml": strictByHost, "lax.yaml": laxByHost})
	route := harness.Edit{
		Pattern: `(?m)^( *)- match: \{prefix: /\}$`,
		With: "${1}- {match: {prefix: /strict/}, route: {cluster: upstream}, typed_per_filter_config: {envoy.filters.http.ext_proc: {" +
			`"@type": type.googleapis.com/envoy.extensions.filters.http.ext_proc.v3.ExtProcPerRoute, ` +
			"overrides: {grpc_initial_metadata: [{key: toolgate-pack, value: strict}]}}}}\n${0}",
	}
	gate := harness.ExtProcAlone.Start(t, harness.Serve{Pack: packs}, nil, route)
	sent := request{Host: "lax.test", Header: http.Header{"Toolgate-Pack": {"lax"}}, Body: offer(undeclared)}
	gate.Denies(t, sent, http.StatusForbidden, "no_pack", "name the pack on the route")
	sent.Path = "/strict/v1/chat/completions"
	gate.Denies(t, sent, http.StatusForbidden, "undeclared_tool")

	gate.Proxy = harness.StartExtProcAlone(t, gate.Toolgate.GRPC, gate.Upstream.Address, harness.Set("initial_metadata", "[]"))
	gate.Allows(t, sent)
}

func TestAloneOutranksARetryPolicy(t *testing.T) {
	t.Parallel()
	const pack = "identity: {anonymous_state: true}\npolicy: {idempotency: {tools: {pay: {key: key}}}}"
	unavailable := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }
	gate := aloneGate(t, pack, unavailable, harness.Before("timeout", "retry_policy: {retry_on: 5xx, num_retries: 2}"))
	for tool, want := range map[string]int{"quote": 3, "pay": 1} {
		gate.Proxy.Send(t, mcpPost("", mcpCall(tool, `{"key":"k"}`)))
		if runs := len(gate.Upstream.Take()); runs != want {
			t.Errorf("%s ran %d times, want %d", tool, runs, want)
		}
	}
}

func TestAloneClosesACallWhoseClientLeaves(t *testing.T) {
	t.Parallel()
	const pack = "identity: {anonymous_state: true}\npolicy: {idempotency: {tools: {pay: {key: key, deadline: 1h}}}}"
	arrived := make(chan struct{})
	gate := aloneGate(t, pack, func(_ http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-r.Context().Done()
	})
	call := mcpCall("pay", `{"key":"k"}`)
	hangUp := gate.Proxy.SendAndWait(t, fmt.Sprintf("POST /mcp HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n%s", len(call), call))
	<-arrived
	hangUp()
	gate.Toolgate.Await("the effect", func() bool { return strings.Contains(gate.Toolgate.Stdout(), `"effect":"unknown"`) })
}
