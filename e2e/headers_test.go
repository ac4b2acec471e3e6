package e2e_test

import (
	"net/http"
	"reflect"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// inEachEncoding runs a test under each way in which Envoy can fill a check.
func inEachEncoding(t *testing.T, test func(*testing.T, *harness.Gate)) {
	t.Helper()
	for name, edits := range map[string][]harness.Edit{
		"shipped": nil, "text body": {textBody}, "raw headers": {rawHeaders},
	} {
		t.Run(name, func(t *testing.T) { test(t, weatherGate(t, edits...)) })
	}
}

// wantToolgateHeaders compares all the x-toolgate-* headers, named by their suffix.
func wantToolgateHeaders(t *testing.T, header http.Header, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for name, values := range header {
		if suffix, ok := strings.CutPrefix(strings.ToLower(name), "x-toolgate-"); ok {
			got[suffix] = strings.Join(values, " and ")
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("x-toolgate-* headers:\n got %v\nwant %v", got, want)
	}
}

func decisionID(response harness.Response) string {
	return response.Header.Get("X-Toolgate-Decision-Id")
}

func TestClientAndLogGetTheVerdict(t *testing.T) {
	t.Parallel()
	// An upstream's own verdict must not stand beside toolgate's.
	upstream := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Toolgate-Verdict", "from-upstream")
	})
	gate := harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, weatherPack)}, upstream)

	allowed, _ := gate.Allows(t, plainOffer(declared))
	wantToolgateHeaders(t, allowed.Header, map[string]string{
		"verdict": "allow", "decision-id": decisionID(allowed), "pack": "weather@1.0.0", "tools": declared,
	})
	denied := gate.Denies(t, plainOffer(undeclared), http.StatusForbidden, "undeclared_tool")
	wantToolgateHeaders(t, denied.Header, map[string]string{
		"verdict": "block", "decision-id": decisionID(denied), "pack": "weather@1.0.0", "tools": undeclared,
		"code": "undeclared_tool", "policy": "tool-validation", "undeclared-tools": undeclared,
	})
	if retry := denied.Header.Get("X-Should-Retry"); retry != "false" {
		t.Errorf("x-should-retry is %q, want false", retry)
	}

	for verdict, response := range map[string]harness.Response{"allow": allowed, "block": denied} {
		if logged := gate.Toolgate.Decision(decisionID(response)); logged.Verdict != verdict {
			t.Errorf("logged %+v, want %s", logged, verdict)
		}
	}
	if log := gate.Toolgate.Stdout() + gate.Toolgate.Stderr(); strings.Contains(log, "Weather in") {
		t.Errorf("the prompt was logged:\n%s", log)
	}
}

func TestUpstreamGetsNoToolgateHeaderFromTheClient(t *testing.T) {
	t.Parallel()
	forged := http.Header{
		"X-Toolgate-Verdict":     {"forged", "twice"},
		"X-Toolgate-Decision-Id": {"forged"},
		"X-Toolgate-Pack":        {"forged"},
		"X-Toolgate-Not-Ours":    {"forged", "twice"},
		"X-TOOLGATE-CAPITALS":    {"forged"},
		"X-Toolgate-Empty":       {""},
		"Authorization":          {"Bearer vendor-key"},
	}
	inEachEncoding(t, func(t *testing.T, gate *harness.Gate) {
		for _, sent := range []request{
			{Header: forged, Body: offer(declared)},
			{Header: forged, Body: offer(declared), HTTP2: true},
			{Header: forged, Method: http.MethodGet, Path: "/v1/models"},
			{Header: forged, Body: "not inspected", Path: "/v1/realtime"},
		} {
			response, received := gate.Allows(t, sent)
			wantToolgateHeaders(t, received.Header, map[string]string{"verdict": "allow", "decision-id": decisionID(response)})
			harness.WantMentions(t, received.Header.Get("Authorization"), "vendor-key")
		}
	})
}

func TestToolNameStaysTextInHeaders(t *testing.T) {
	t.Parallel()
	denied := weatherGate(t).Denies(t, plainOffer(`a,b\r\nx-added: é`), http.StatusForbidden, "undeclared_tool")
	harness.WantMentions(t, denied.Header.Get("X-Toolgate-Undeclared-Tools"), "a%2Cb%0D%0Ax-added", "%C3%A9")
}
