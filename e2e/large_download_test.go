package e2e_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestJSONOverTheLimitFlowsAndHidesNoCall(t *testing.T) {
	t.Parallel()
	rows := `{"rows":[` + strings.Repeat(`{"text":"some words","score":0.25},`, 40<<20/35) + `{}]`
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		end := "}"
		if r.URL.Query().Has("call") {
			end = "," + wholeCall(undeclared)[1:]
		}
		if r.URL.Query().Has("length") {
			w.Header().Set("Content-Length", strconv.Itoa(len(rows)+len(end)))
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, rows)
		_, _ = io.WriteString(w, end)
	}))
	t.Cleanup(upstream.Close)
	pack := harness.WritePack(t, "policy: {tool-validation: {declared_tools: ["+declared+"]}}")
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: pack})
	proxy := harness.StartEnvoy(t, toolgate.GRPC, upstream.Listener.Addr().String())
	download := func(path string) string {
		response, err := http.Get(proxy.URL() + path)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			t.Fatal(err)
		}
		return string(body)
	}

	for _, path := range []string{"/v1/files/a/content", "/v1/big", "/v1/big?length"} {
		if got := download(path); got != rows+"}" {
			t.Errorf("%s: got %d bytes: %.300s", path, len(got), got)
		}
	}
	got := download("/v1/big?call")
	if strings.Contains(got, undeclared) || !strings.Contains(got, "unreadable_response") {
		t.Errorf("the body ends in %s", got[max(0, len(got)-300):])
	}
}
