package e2e_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// onRoute adds a setting to the shipped route.
func onRoute(line string) harness.Edit {
	return harness.Edit{Pattern: `(?m)^( *)timeout: 0s$`, With: "${0}\n${1}" + line}
}

func TestRefusalKeepsRepeatedHeaders(t *testing.T) {
	t.Parallel()
	cookies := []string{"a=1", "b=2"}
	gate := proposalGate(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = cookies
		answerWhole(w, r)
	})
	if got := gate.Proxy.Send(t, askFor(undeclared)).Header["Set-Cookie"]; !slices.Equal(got, cookies) {
		t.Errorf("got the cookies %q, want %q", got, cookies)
	}
}

// Envoy takes 100 headers from an upstream, and counts them again after any mutation.
func TestResponseAtEnvoysLimitOfHeaders(t *testing.T) {
	t.Parallel()
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		gate := proposalGate(t, func(w http.ResponseWriter, r *http.Request) {
			for i := range 95 {
				w.Header().Set(fmt.Sprint("X-", i), "1")
			}
			if r.URL.RawQuery == "stream" {
				flushEvents(w, openCall(askedTool(r)), closeCall)
				return
			}
			answerWhole(w, r)
		}, edits...)
		wantBody(t, gate.Proxy.Send(t, request{Path: "/open"}), http.StatusOK, wholeCall(""))
		judgesWhole(t, gate)
		sent := askFor(declared)
		sent.Path = "/v1/chat/completions?stream"
		wantBody(t, gate.Proxy.Send(t, sent), http.StatusOK, openCall(declared)+closeCall)
	})
}

func TestResponseWhoseStatusIsHidden(t *testing.T) {
	t.Parallel()
	gate := proposalGate(t, answerWhole,
		harness.Before("allow_mode_override", "forward_rules: {allowed_headers: {patterns: [{prefix: content-}]}}"))
	wantBody(t, gate.Proxy.Send(t, askFor(undeclared)), http.StatusServiceUnavailable, "")
	gate.Proxy.Await("the cure in Envoy's log", func() bool { return strings.Contains(gate.Proxy.Stderr(), "forward_rules") })
}

func TestInterimResponseHidesNothing(t *testing.T) {
	t.Parallel()
	judgesWhole(t, proposalGate(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusEarlyHints)
		answerWhole(w, r)
	}, harness.Before("use_remote_address", "proxy_100_continue: true")))
}

func TestInternalRedirectIsCheckedAgain(t *testing.T) {
	t.Parallel()
	gate := proposalGate(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/open" {
			w.Header().Set("Location", "http://"+r.Host+"/v1/chat/completions")
			w.WriteHeader(http.StatusTemporaryRedirect)
			return
		}
		answerWhole(w, r)
	}, onRoute("internal_redirect_policy: {redirect_response_codes: [307]}"))
	sent := askFor(undeclared)
	sent.Path = "/open"
	wantRefused(t, gate.Proxy.Send(t, sent), http.StatusForbidden, "undeclared_tool")
}

// By default, gRPC hangs up at the third ping that comes while it has nothing to send.
func TestKeepalivePingsCutNoStream(t *testing.T) {
	t.Parallel()
	resume := make(chan struct{})
	gate := proposalGate(t, pausing(resume), harness.Set("http2_protocol_options", "{connection_keepalive: {interval: 0.005s, timeout: 60s}}"))
	stream := gate.Proxy.Open(t, askFor(declared))
	stream.Await(textDelta("Hello"))
	const pingBytes = 17
	received := func() (n int) {
		const stat = "cluster.toolgate_responses.upstream_cx_rx_bytes_total"
		line := gate.Proxy.Admin.Send(t, request{Method: http.MethodGet, Path: "/stats?filter=" + stat}).Body
		_, _ = fmt.Sscan(strings.TrimPrefix(line, stat+":"), &n)
		return n
	}
	before := received()
	harness.Eventually(t, "five answers to pings", func() bool { return received() >= before+5*pingBytes })
	close(resume)
	wantBody(t, wholeStream(t, stream), http.StatusOK, textDelta("Hello")+openCall(declared)+closeCall)
}
