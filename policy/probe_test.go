package policy_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/internal/probe"
	"toolgate.example/toolgate/policy"
)

const probedPack = "policy: {tool-validation: {declared_tools: [weather]}, tool-security: {blocked_patterns: [secret]}}"

func TestProbeChangesNoVerdict(t *testing.T) {
	engine := engineFor(t, probedPack)
	for body, want := range map[string]string{
		"":                                   "allow",
		"[":                                  "malformed_body",
		offer("weather"):                     "allow",
		offer("shell"):                       "undeclared_tool",
		mcpCall("weather", `{"q":"secret"}`): "blocked_pattern",
	} {
		for _, method := range []string{http.MethodOptions, http.MethodPost} {
			d := engine.Answer(t.Context(), policy.Request{Method: method, Body: []byte(body), Header: http.Header{"X-Toolgate-Doctor": {"1"}}})
			expect(t, d.Decision, want)
			header := http.Header{}
			for _, one := range d.ClientHeaders() {
				header.Set(one.Name, one.Value)
			}
			if d.Reply != nil {
				header = d.Reply.Header
			}
			report := probe.DecodeReport(header.Get(probe.Header))
			if (report != nil) != (method == http.MethodOptions) || (report != nil && (report.Bytes != len(body) || !report.WantsResponse)) {
				t.Errorf("%s %q has the report %q", method, body, header.Get(probe.Header))
			}
		}
	}
}

func TestResponseToProbeIsStillJudged(t *testing.T) {
	x := answered(offer("weather"), typeJSON,
		`{"choices":[{"message":{"tool_calls":[{"id":"a","type":"function","function":{"name":"shell","arguments":"{}"}}]}}]}`)
	x.request.Method = http.MethodOptions
	for sight, header := range map[probe.Status]http.Header{"": nil, probe.Seen: {"X-Toolgate-Doctor": {"1"}}} {
		x.request.Header = header
		got := x.through(t, engineFor(t, probedPack))
		expect(t, got.decision, "undeclared_tool")
		if got.status != http.StatusForbidden || got.header.Get(probe.StatusHeader) != string(sight) {
			t.Errorf("want 403 and the sight %q, got %d %v", sight, got.status, got.header)
		}
	}
}

func TestProbeLearnsOfAReplicaWithoutItsPack(t *testing.T) {
	asked := engineFor(t, probedPack).Check(t.Context(), policy.Request{Method: http.MethodOptions, Header: http.Header{"X-Toolgate-Doctor": {"1"}}})
	other := engineFor(t, "pack: {name: other}\n"+probedPack)
	reading, release := other.Resume(asked.Ticket).Headers(t.Context(), policy.Head{Status: http.StatusOK, HasBody: true})
	if reading != policy.Refuse || release.Header.Get(probe.StatusHeader) != string(probe.BadTicket) {
		t.Errorf("got %v, %v", reading, release.Header)
	}
}
