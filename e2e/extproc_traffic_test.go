package e2e_test

import (
	"io"
	"math/rand/v2"
	"net/http"
	"strconv"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// recordedResponse is the other half of a line of traffic.jsonl.
type recordedResponse struct {
	Status int
	Type   string `json:"response_content_type"`
	Text   string `json:"response"`
	Binary []byte `json:"response_base64"`
}

func (r recordedResponse) body() string { return r.Text + string(r.Binary) }

func TestRecordedResponsesPass(t *testing.T) {
	t.Parallel()
	traffic := recordedTraffic(t)
	replay := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i, _ := strconv.Atoi(r.Header.Get("X-Exchange"))
		w.Header().Set("Content-Type", traffic[i].Type)
		w.WriteHeader(traffic[i].Status)
		random := rand.New(rand.NewPCG(1, uint64(i)))
		for rest := traffic[i].body(); rest != ""; {
			n := 1 + random.IntN(len(rest))
			_, _ = io.WriteString(w, rest[:n])
			_ = http.NewResponseController(w).Flush()
			rest = rest[n:]
		}
	})
	pack := harness.WritePack(t, "policy: {tool-validation: {allow_undeclared: true, enforce_at: proposal}, argument-validation: {}}")
	passes := func(t *testing.T, way harness.Way, edits ...harness.Edit) {
		t.Helper()
		gate := way.Start(t, harness.Serve{Pack: pack}, replay, edits...)
		read := 0
		for i, e := range traffic {
			t.Run(e.ID, func(t *testing.T) {
				response, received := gate.Allows(t, request{Path: e.Path, Body: e.Request, Header: http.Header{"X-Exchange": {strconv.Itoa(i)}}})
				wantBody(t, response, e.Status, e.body())
				if received.Header.Get("Accept-Encoding") == "identity" {
					read++
				} else if len(e.Offered) > 0 {
					t.Error("the response was not read")
				}
			})
		}
		t.Logf("%d of %d responses were read", read, len(traffic))
	}
	harness.OnEachWay(t, func(t *testing.T, way harness.Way) { passes(t, way) })
	t.Run("buffered responses", func(t *testing.T) { passes(t, harness.TwoFilters, harness.Buffered) })
	t.Run("duplex requests", func(t *testing.T) { passes(t, harness.ExtProcAlone, duplexRequests) })
}
