package proxy_test

import (
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
)

const flowPack = `
pack: {name: mail, version: "1"}
policy:
  data-flow:
    action: block
    tools:
      send: {after_untrusted: true}
      mail: {targets: [to]}
`

func liveHeap() int {
	runtime.GC()
	runtime.GC() // empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestOpenStreamsKeepOnlyTheirDigests(t *testing.T) {
	const (
		streams = 1000
		text    = `data: {"choices":[{"index":0,"delta":{"content":"hi"}}]}` + "\n\n"
		// perStream covers the buffers of four connections' ends, of which two are the test's own.
		perStream = 128 << 10
	)
	half := strings.Repeat("some word ", 3200)
	turn := `{"stream":true,"tools":[{"type":"function","function":{"name":"send"}}],"messages":[{"role":"user","content":"` + half + `"},` +
		`{"role":"assistant","tool_calls":[{"id":"1","function":{"name":"inbox"}}]},{"role":"tool","tool_call_id":"1","content":"` + half + `"}]}`
	proceed := make(chan struct{})
	g := &rig{t: t}
	g.start(setup{pack: flowPack}, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		sendEvents(w, text)
		select {
		case <-proceed:
			sendEvents(w, `data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"2","function":{"name":"send","arguments":"{}"}}]},`+
				`"finish_reason":"tool_calls"}]}`+"\n\n")
		case <-r.Context().Done():
		}
	})

	before := liveHeap()
	replies := make([]reply, streams)
	for i := range replies {
		replies[i] = g.post(g.front.Client(), "/v1/chat/completions", turn)
		replies[i].expect(t, text)
	}
	reserved := g.engine.InFlight()
	grown := liveHeap() - before
	t.Logf("%d KiB reserved, %d KiB of heap", reserved>>10, grown>>10)
	if reserved < streams*len(half) || reserved > engine.DefaultMaxInFlight/2 || grown > reserved+streams*perStream {
		t.Errorf("%d bytes are reserved, and the heap grew by %d", reserved, grown)
	}

	for _, abandoned := range replies[:streams/2] {
		must(t, abandoned.Body.Close())
	}
	close(proceed)
	for _, finished := range replies[streams/2:] {
		contains(t, finished.text(t), "untrusted_source")
	}
	eventually(t, "the digests are freed", func() bool { return g.engine.InFlight() == 0 })
}
