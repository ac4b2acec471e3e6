package e2e_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestAloneKeepsABurstWithinTheBound(t *testing.T) {
	const copies = 64 // together, more than the bound
	upstream := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer upstream.Close()
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, burstPack)})
	patient := harness.Edit{Pattern: `connect_timeout: 1s`, With: "connect_timeout: 100s"}
	envoy := harness.StartExtProcAlone(t, toolgate.GRPC, upstream.Listener.Addr().String(), patient)

	answers := burst(t, copies, envoy.URL()+"/v1/chat/completions", "identity", []byte(offerOfSize(8<<20, declared)))
	t.Logf("%v, with a peak of %d MiB", answers, toolgate.PeakMemory()>>20)
	allowed := answers["200 allow"]
	if allowed == 0 || allowed+answers["503 blockoverloaded"] != copies || toolgate.PeakMemory() > memoryBound {
		t.Error("an answer was not explicit, or the peak is over the bound")
	}
}
