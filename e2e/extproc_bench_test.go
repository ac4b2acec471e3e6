package e2e_test

import (
	"bufio"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

var streamSetUps = []struct {
	name  string
	edits []harness.Edit
}{
	{"envoy-alone", []harness.Edit{routeWithout("/v1", "ext_authz", "ext_proc")}},
	{"requests-only", []harness.Edit{harness.NoExtProc}},
	{"shipped", nil},
	{"buffered", []harness.Edit{harness.Buffered}},
}

// inLockstep sends each event once the client has the one before, so that every
// event is a chunk of its own, as with a real model.
func inLockstep(received <-chan struct{}) http.HandlerFunc {
	token := textDelta(" token")
	return func(w http.ResponseWriter, r *http.Request) {
		events, _ := strconv.Atoi(r.URL.RawQuery)
		for range events {
			flushEvents(w, token)
			select {
			case <-received:
			case <-r.Context().Done():
				return
			}
		}
	}
}

// readTokens returns how long the first one took.
func readTokens(b *testing.B, gate *harness.Gate, events int, received chan<- struct{}) (first time.Duration) {
	b.Helper()
	start := time.Now()
	response, err := http.Post(gate.Proxy.URL()+"/v1/chat/completions?"+strconv.Itoa(events), "application/json", strings.NewReader(offer(declared)))
	if err != nil {
		b.Fatal(err)
	}
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), `" token"`) {
			events--
			if first == 0 {
				first = time.Since(start)
			}
			received <- struct{}{}
		}
	}
	if events != 0 {
		b.Fatalf("%d events are missing from a %s", events, response.Status)
	}
	return first
}

// BenchmarkStreamedEvent takes the CPU of the whole processes, so give it enough
// events to dwarf their start: -benchtime 50000x.
func BenchmarkStreamedEvent(b *testing.B) {
	for _, setUp := range streamSetUps {
		b.Run(setUp.name, func(b *testing.B) {
			received := make(chan struct{})
			gate := proposalGate(b, inLockstep(received), setUp.edits...)
			readTokens(b, gate, b.N, received)
			for name, process := range map[string]*harness.Process{"envoy": gate.Proxy.Process, "toolgate": gate.Toolgate.Process} {
				process.Kill()
				b.ReportMetric(float64(process.CPU().Microseconds())/float64(b.N), name+"-µs/event")
			}
			b.ReportMetric(0, "ns/op")
		})
	}
}

// BenchmarkFirstToken takes the set-ups in turn, so that other load falls on all alike.
func BenchmarkFirstToken(b *testing.B) {
	received := make(chan struct{})
	var gates []*harness.Gate
	for _, setUp := range streamSetUps {
		gates = append(gates, proposalGate(b, inLockstep(received), setUp.edits...))
	}
	delays := make([][]time.Duration, len(gates))
	for b.Loop() {
		for i, gate := range gates {
			delays[i] = append(delays[i], readTokens(b, gate, 1, received))
		}
	}
	for i, setUp := range streamSetUps {
		slices.Sort(delays[i])
		b.ReportMetric(float64(delays[i][len(delays[i])/2].Microseconds()), setUp.name+"-median-µs")
	}
	b.ReportMetric(0, "ns/op")
}
