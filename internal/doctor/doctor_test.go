package doctor_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"toolgate.example/toolgate/internal/doctor"
	"toolgate.example/toolgate/internal/probe"
)

// An exchange is what a proxy with toolgate behind it makes of one probe.
type exchange struct {
	sent        int
	status      int
	verdict     string
	report      *probe.Report
	inCookie    bool
	probeStatus probe.Status
}

func (x *exchange) withoutToolgate(status int) { *x = exchange{status: status} }

// examine runs doctor against a healthy proxy that fault has changed. It returns all that doctor says.
func examine(t *testing.T, header http.Header, fault func(*exchange)) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		wantHarmless(t, r, body)
		x := &exchange{sent: len(body), status: http.StatusBadRequest, verdict: "block"}
		if len(body) == 0 {
			x = &exchange{status: http.StatusNoContent, verdict: "allow", probeStatus: probe.Seen}
		}
		x.report = &probe.Report{Pack: "shop@1", Bytes: len(body), WantsResponse: true}
		fault(x)
		if x.inCookie {
			w.Header().Set("Set-Cookie", probe.Cookie+"="+x.report.Encode())
		} else if x.report != nil {
			w.Header().Set(probe.Header, x.report.Encode())
		}
		w.Header().Set("X-Toolgate-Verdict", x.verdict)
		w.Header().Set(probe.StatusHeader, string(x.probeStatus))
		w.WriteHeader(x.status)
	}))
	defer server.Close()
	findings, err := doctor.Examine(t.Context(), &doctor.Target{URL: server.URL, Header: header, Client: server.Client()})
	var said strings.Builder
	for _, finding := range findings {
		fmt.Fprintln(&said, finding)
	}
	if err != nil {
		fmt.Fprintln(&said, "ERROR", err)
	}
	return said.String()
}

func wantHarmless(t *testing.T, r *http.Request, body []byte) {
	t.Helper()
	if r.Method != http.MethodOptions || r.Header.Get(probe.Header) == "" || json.Valid(body) {
		t.Errorf("a probe is a %s with %.40q", r.Method, body)
	}
	wantType := "application/json"
	if len(body) == 0 {
		wantType = ""
	}
	if r.Header.Get("Content-Type") != wantType || r.Header.Get("Content-Encoding") != "" {
		t.Errorf("a probe of %d bytes has the headers %v", len(body), r.Header)
	}
}

func TestEachSetUpGetsItsDiagnosis(t *testing.T) {
	const healthy, faulty, unfinished = "", "FAULT", "ERROR"
	for name, c := range map[string]struct {
		change        func(*exchange)
		outcome, says string
	}{
		"all is well":        {func(*exchange) {}, healthy, "sees responses"},
		"report in a cookie": {func(x *exchange) { x.inCookie = true }, healthy, "whole body of 2097152 bytes"},
		"shadow":             {func(x *exchange) { x.report.Shadow = true }, healthy, "blocks nothing"},
		"requests only":      {func(x *exchange) { x.report.WantsResponse = false }, healthy, "needs no ext_proc"},
		"no check":           {func(x *exchange) { x.withoutToolgate(200) }, faulty, "add the envoy.filters.http.ext_authz"},
		"a lost conflict":    {func(x *exchange) { x.withoutToolgate(200) }, faulty, "says Conflicted"},
		"toolgate is down":   {func(x *exchange) { x.withoutToolgate(503) }, faulty, "cannot reach toolgate"},
		"auth_request":       {func(x *exchange) { x.withoutToolgate(500) }, faulty, "nginx:"},
		"turned away":        {func(x *exchange) { x.withoutToolgate(401) }, faulty, "pass credentials"},
		"tiny buffer":        {func(x *exchange) { x.withoutToolgate(413) }, faulty, "256 bytes is refused"},
		"no pack":            {func(x *exchange) { x.report.Pack = "" }, faulty, "no single pack"},
		"unread":             {func(x *exchange) { x.report.Unread = true }, faulty, "api: none"},
		"no body":            {func(x *exchange) { x.report.Bytes = 0 }, faulty, "with_request_body"},
		"forward_auth":       {func(x *exchange) { x.report = &probe.Report{Pack: "p", ForwardAuth: true} }, faulty, "Caddy:"},
		"partial body":       {func(x *exchange) { x.report.Bytes = min(x.sent, 8192) }, faulty, "8192 bytes of 2097152"},
		"low limit":          {func(x *exchange) { x.report.TooLong = x.sent > 1000 }, faulty, "raise --max-body"},
		"forward-auth":       {func(x *exchange) { x.report.ForwardAuth = true }, faulty, "shows toolgate none"},
		"no ext_proc":        {func(x *exchange) { x.probeStatus = "" }, faulty, "there is no ext_proc"},
		"no response body":   {func(x *exchange) { x.probeStatus = probe.NoBody }, faulty, "response_body_mode"},
		"no ticket":          {func(x *exchange) { x.probeStatus = probe.NoTicket }, faulty, "forwarding_namespaces"},
		"bad ticket":         {func(x *exchange) { x.probeStatus = probe.BadTicket }, faulty, "same version"},
		"redirect":           {func(x *exchange) { x.withoutToolgate(302) }, unfinished, "a redirect"},
		"report is stripped": {func(x *exchange) { x.report = nil }, unfinished, "sent no report"},
		"overloaded":         {func(x *exchange) { x.report.Shed = x.sent > 1000 }, unfinished, "--max-in-flight"},
	} {
		said := examine(t, nil, c.change)
		outcome := strings.Repeat(faulty, strings.Count(said, faulty)) + strings.Repeat(unfinished, strings.Count(said, unfinished))
		if outcome != c.outcome || !strings.Contains(said, c.says) {
			t.Errorf("%s: want %q with %q, got:\n%s", name, c.outcome, c.says, said)
		}
	}
}

func TestAPackOfNamesIsHealthyAndToldWhatIsJudged(t *testing.T) {
	for _, c := range []struct {
		status      probe.Status
		forwardAuth bool
		says        string
	}{
		{probe.Seen, false, "judges a model's calls by name"},
		{"", false, "with ext_proc a model's calls would be too"},
		{probe.NoBody, false, "if ext_proc were shown response bodies"},
		{"", true, "behind Envoy's ext_proc"},
	} {
		said := examine(t, nil, func(x *exchange) {
			x.report.WantsResponse = false
			x.report.ReadsProposals = true
			x.report.ForwardAuth = c.forwardAuth
			x.probeStatus = c.status
		})
		if !strings.Contains(said, c.says) || strings.Contains(said, "FAULT") {
			t.Errorf("%+v: got:\n%s", c, said)
		}
	}
}

func TestNoHeaderMakesAProbesBodyReadable(t *testing.T) {
	var probes atomic.Int32
	header := http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Content-Encoding": {"gzip"}}
	examine(t, header, func(*exchange) { probes.Add(1) })
	if probes.Load() != 3 {
		t.Errorf("%d probes were sent, want 3", probes.Load())
	}
}
