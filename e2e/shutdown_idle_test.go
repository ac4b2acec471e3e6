package e2e_test

import (
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestShutdownEndsIdleStreamsAndDrainsACall(t *testing.T) {
	t.Parallel()
	const (
		notice = `data: {"jsonrpc":"2.0","method":"notifications/message","params":{}}` + "\n\n"
		result = `data: {"jsonrpc":"2.0","id":1,"result":{"content":[]}}` + "\n\n"
		call   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_weather"}}`
		listen = `{"jsonrpc":"2.0","id":2,"method":"subscriptions/listen","params":{}}`
	)
	packs := map[string]string{
		"read":   `policy: {tool-validation: {declared_tools: [get_weather]}, tool-listing: {}}`,
		"unread": `policy: {tool-validation: {declared_tools: [get_weather]}}`,
	}
	for name, pack := range packs {
		t.Run(name, func(t *testing.T) {
			drains := func(t *testing.T, way harness.Way, edits ...harness.Edit) {
				t.Helper()
				resume := make(chan struct{})
				upstream := func(w http.ResponseWriter, r *http.Request) {
					flushEvents(w, notice)
					if r.URL.RawQuery != "call" {
						<-r.Context().Done()
						return
					}
					select {
					case <-resume:
						flushEvents(w, result)
					case <-r.Context().Done():
					}
				}
				serve := harness.Serve{Pack: harness.WritePack(t, pack), Flags: []string{"--drain-timeout", "20s"}}
				gate := way.Start(t, serve, http.HandlerFunc(upstream), edits...)
				header := http.Header{"Accept": {"text/event-stream"}, "Mcp-Session-Id": {"s"}}
				gate.Proxy.Open(t, request{Method: http.MethodGet, Path: "/mcp", Header: header}).Await(notice)
				gate.Proxy.Open(t, request{Path: "/mcp", Header: header, Body: listen}).Await(notice)
				running := gate.Proxy.Open(t, request{Path: "/mcp?call", Header: header, Body: call})
				running.Await(notice)

				gate.Toolgate.Terminate()
				harness.Eventually(t, "toolgate to stop taking checks", func() bool {
					return gate.Proxy.Send(t, request{Body: "{"}).Status == http.StatusServiceUnavailable
				})
				close(resume)
				wantBody(t, wholeStream(t, running), http.StatusOK, notice+result)
				if status := gate.Toolgate.Wait(); status != 0 || strings.Contains(gate.Toolgate.Stderr(), "cut what") {
					t.Errorf("serve exited with %d, or waited to the end", status)
				}
			}
			harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
				drains(t, harness.TwoFilters, edits...)
				drains(t, harness.ExtProcAlone, edits...)
			})
		})
	}
}
