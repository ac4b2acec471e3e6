package e2e_test

import (
	"net/http"
	"path/filepath"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestABaselineJudgesAStreamedCallWhateverThePackSays(t *testing.T) {
	t.Parallel()
	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		folder := harness.WriteFiles(t, map[string]string{
			"company.yaml": "policy: {tool-validation: {denied_tools: [shell]}}",
			"team.yaml":    "pack: {mode: shadow}\nroutes: [{path: /open, api: none}]\npolicy: {tool-validation: {declared_tools: ['*']}}",
		})
		serve := harness.Serve{Pack: folder, Flags: []string{"--baseline", filepath.Join(folder, "company.yaml")}}
		resume := make(chan struct{})
		gate := way.Start(t, serve, pausing(resume))
		turn := func(path, called string) harness.Response {
			stream := gate.Proxy.Open(t, request{Path: path, Body: offer(declared), Header: http.Header{"X-Tool": {called}}})
			stream.Await(textDelta("Hello"))
			resume <- struct{}{}
			return wholeStream(t, stream)
		}
		for _, path := range []string{"/v1/chat/completions", "/open"} {
			wantBody(t, turn(path, declared), http.StatusOK, textDelta("Hello")+openCall(declared)+closeCall)
			blocked := turn(path, "shell")
			wantNoLeak(t, blocked.Body)
			harness.WantMentions(t, blocked.Body, "denied_tool")
		}

		refused := gate.Proxy.Send(t, askFor("shell"))
		wantRefused(t, refused, http.StatusForbidden, "denied_tool")
		if got := refused.Header.Get("X-Toolgate-Objecting-Pack"); got != "company" {
			t.Errorf("the objecting pack is %q", got)
		}
	})
}
