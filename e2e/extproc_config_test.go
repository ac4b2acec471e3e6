package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// routeWithout adds an Envoy route on which the named filters are off.
func routeWithout(prefix string, filters ...string) harness.Edit {
	for i, name := range filters {
		filters[i] = "envoy.filters.http." + name + `: {"@type": type.googleapis.com/envoy.config.route.v3.FilterConfig, disabled: true}`
	}
	return harness.Edit{
		Pattern: `(?m)^( *)- match: \{prefix: /\}$`,
		With:    "${1}- {match: {prefix: " + prefix + "}, route: {cluster: upstream}, typed_per_filter_config: {" + strings.Join(filters, ", ") + "}}\n${0}",
	}
}

func TestResponseWithNoTicket(t *testing.T) {
	t.Parallel()
	gate := proposalGate(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.RawQuery {
		case "error":
			http.Error(w, "gone", http.StatusGone)
		case "empty":
			w.WriteHeader(http.StatusNoContent)
		default:
			answerWhole(w, r)
		}
	}, routeWithout("/half", "ext_authz"), routeWithout("/both", "ext_authz", "ext_proc"))
	wantRefused(t, gate.Proxy.Send(t, request{Path: "/half"}), http.StatusInternalServerError, "response_unavailable")
	wantBody(t, gate.Proxy.Send(t, request{Path: "/half?error"}), http.StatusGone, "gone\n")
	wantBody(t, gate.Proxy.Send(t, request{Path: "/half?empty"}), http.StatusNoContent, "")
	wantBody(t, gate.Proxy.Send(t, request{Path: "/both"}), http.StatusOK, wholeCall(""))
}

func TestModesThatHideTheBody(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"NONE", "BUFFERED_PARTIAL"} {
		t.Run(mode, func(t *testing.T) {
			gate := proposalGate(t, answerWhole, harness.Set("response_body_mode", mode))
			refused := gate.Proxy.Send(t, askFor(declared))
			wantRefused(t, refused, http.StatusInternalServerError, "response_unavailable", "response_body_mode: "+mode)
			wantBody(t, gate.Proxy.Send(t, request{Path: "/open"}), http.StatusOK, wholeCall(""))
		})
	}
}

func TestWholeBodyWhoseHeadersHaveLeft(t *testing.T) {
	t.Parallel()
	gate := proposalGate(t, answerWhole, staticStreamed...)
	wantBody(t, gate.Proxy.Send(t, askFor(declared)), http.StatusOK, wholeCall(declared))
	sent := askFor(undeclared)
	sent.HTTP2 = true
	wantCutOff(t, gate.Proxy.Open(t, sent))
}

func TestStreamThatEnvoyBuffers(t *testing.T) {
	t.Parallel()
	resume := make(chan struct{})
	close(resume)
	gate := proposalGate(t, pausing(resume), harness.Buffered, harness.Set("allow_mode_override", "false"))
	wantBody(t, gate.Proxy.Send(t, askFor(declared)), http.StatusOK, textDelta("Hello")+openCall(declared)+closeCall)
	blocked := gate.Proxy.Send(t, askFor(undeclared))
	wantNoLeak(t, blocked.Body)
	harness.WantMentions(t, blocked.Body, "Hello", "undeclared_tool")
}

func TestCheckedRequestsShownToExtProcPass(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"NONE", "BUFFERED", "STREAMED", "FULL_DUPLEX_STREAMED"} {
		t.Run(mode, func(t *testing.T) {
			gate := proposalGate(t, answerWhole, authzFirst, harness.Set("request_header_mode", "SEND"),
				harness.Before("response_header_mode", "request_body_mode: "+mode),
				harness.Before("response_header_mode", "request_trailer_mode: SEND"))
			gate.Allows(t, askFor(declared))
			judgesWhole(t, gate)
		})
	}
}

// An ext_proc that comes first cannot know that ext_authz will follow.
func TestRequestsJudgedTwiceGetAWarning(t *testing.T) {
	t.Parallel()
	gate := proposalGate(t, answerWhole, harness.Set("request_header_mode", "SEND"), harness.Before("response_header_mode", "request_body_mode: BUFFERED"))
	judgesWhole(t, gate)
	gate.Toolgate.Says("request_header_mode: SKIP", 1)
}

// Envoy shows ext_proc the answers that it makes itself, a denial among them.
func TestDenialWithStatus200CrossesExtProc(t *testing.T) {
	t.Parallel()
	const call = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"run_shell"}}`
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		for _, edits := range [][]harness.Edit{edits, append(edits, authzFirst)} {
			gate := proposalGate(t, answerWhole, edits...)
			denied := gate.Denies(t, request{Path: "/mcp", Body: call}, http.StatusOK, "undeclared_tool", `"isError":true`, `"id":7`)
			harness.WantMentions(t, denied.Header.Get("Content-Type"), "application/json")
		}
	})
}

func TestWarningWhenResponsesAreNotSeen(t *testing.T) {
	t.Parallel()
	const warning = "none has reached ext_proc"
	seeing := proposalGate(t, answerWhole)
	blind := proposalGate(t, answerWhole, harness.NoExtProc)
	// This pack reads responses where it can, and works without them.
	plain := harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, weatherPack)}, http.HandlerFunc(answerWhole), harness.NoExtProc)
	for _, gate := range []*harness.Gate{plain, seeing, blind, blind} {
		gate.Allows(t, askFor(declared))
	}
	blind.Toolgate.Await("the warning", func() bool { return strings.Contains(blind.Toolgate.Stderr(), warning) })
	if all := plain.Toolgate.Stderr() + seeing.Toolgate.Stderr() + blind.Toolgate.Stderr(); strings.Count(all, "warning") != 1 {
		t.Errorf("want one warning:\n%s", all)
	}
}
