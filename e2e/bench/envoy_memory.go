package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	heldStreams = 100

	allocated metric = "allocated_kib_per_stream"
	resident  metric = "resident_kib_per_stream"
	idle      metric = "idle_resident_mib"
)

// envoyMemory shows what Envoy keeps of a request while its answer streams.
func (b *bench) envoyMemory(ctx context.Context) error {
	upstream := httptest.NewServer(http.HandlerFunc(streamUntilLeft))
	defer upstream.Close()
	toolgate := b.toolgate(b.checkloadPack())
	setups := []setup{
		{name: "Envoy alone", edits: []harness.Edit{harness.NoExtProc, noExtAuthz}},
		{name: "envoy.yaml", judge: &toolgate},
		{name: "ext-proc.yaml", judge: &toolgate, file: "ext-proc.yaml"},
		{
			name: "ext-proc.yaml, requests in full duplex", judge: &toolgate, file: "ext-proc.yaml",
			edits: []harness.Edit{harness.Set("request_body_mode", "FULL_DUPLEX_STREAMED")},
		},
	}
	for _, workload := range []string{"small", "agent", "large"} {
		if !slices.Contains(b.workloads, workload) {
			continue
		}
		r, err := b.request(workload)
		if err != nil {
			return err
		}
		if workload == "large" {
			r = r.prefixed("content", strings.Repeat("prose ", 900<<10/6)) // as large as a long session's turn
		}
		results, err := alternate(b, workload+" held in Envoy", setups, func(s setup) (sample, error) {
			return s.measureMemory(ctx, upstream.Listener.Addr().String(), r)
		})
		if err != nil {
			return err
		}
		t := newTable(fmt.Sprintf("Envoy's memory, %s: %d open streams, each with a request of %.1f KiB", workload, heldStreams, float64(len(r.body))/1024),
			"Set-up", "Allocated, KiB a stream", "Resident, KiB a stream", "Resident with one stream, MiB")
		for i, got := range results {
			t.add(setups[i].name, got[allocated], got[resident], got[idle])
		}
		t.print()
	}
	return nil
}

func streamUntilLeft(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // The client reports a broken exchange.
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, `data: {"choices":[{"index":0,"delta":{"content":"Hello"}}]}`+"\n\n")
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

func (s setup) measureMemory(ctx context.Context, upstream string, r request) (sample, error) {
	admin, err := freeAddress()
	if err != nil {
		return nil, err
	}
	socket := "address: " + strings.Replace(admin, ":", ", port_value: ", 1)
	s.edits = append(slices.Clone(s.edits), harness.Before("static_resources", "admin: {address: {socket_address: {"+socket+"}}}"))
	through := func(judge string) (sample, error) {
		return s.envoy(judge, upstream).with(ctx, func(envoy process) (sample, error) { return holdStreams(ctx, envoy, admin, r) })
	}
	if s.judge == nil {
		return through(upstream) // no filter uses the judge's clusters
	}
	return s.judge.with(ctx, func(judge process) (sample, error) { return through(judge.address) })
}

// holdStreams opens its streams in turn, and keeps all of them open until it has read the memory.
func holdStreams(ctx context.Context, envoy process, admin string, r request) (sample, error) {
	ctx, hangUp := context.WithTimeout(ctx, 5*patience)
	defer hangUp()
	if err := openStream(ctx, envoy.address, r); err != nil { // what is set up once is not counted
		return nil, err
	}
	before, err := readMemory(ctx, envoy, admin)
	if err != nil {
		return nil, err
	}
	for range heldStreams {
		if err := openStream(ctx, envoy.address, r); err != nil {
			return nil, err
		}
	}
	after, err := readMemory(ctx, envoy, admin)
	return sample{
		allocated: (after.Allocated - before.Allocated) / heldStreams / 1024,
		resident:  (after.resident - before.resident) / heldStreams / 1024,
		idle:      before.resident / (1 << 20),
	}, err
}

// openStream returns once the answer has begun. The stream ends with ctx.
func openStream(ctx context.Context, address string, r request) error {
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+r.path, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	out.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(out) //nolint:bodyclose // ctx closes it.
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("a stream got status %d", response.StatusCode)
	}
	_, err = io.ReadFull(response.Body, make([]byte, len("data:")))
	return err
}

// memoryUse is in bytes.
type memoryUse struct {
	Allocated float64 `json:"allocated,string"` // as Envoy's admin has it
	resident  float64
}

func readMemory(ctx context.Context, envoy process, admin string) (memoryUse, error) {
	var memory memoryUse
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", envoy.pid))
	if err != nil {
		return memory, err
	}
	var virtualPages, residentPages int
	if _, err := fmt.Sscan(string(statm), &virtualPages, &residentPages); err != nil {
		return memory, err
	}
	memory.resident = float64(residentPages * os.Getpagesize())

	out, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+admin+"/memory", nil)
	if err != nil {
		return memory, err
	}
	response, err := http.DefaultClient.Do(out)
	if err != nil {
		return memory, err
	}
	defer response.Body.Close()
	err = json.NewDecoder(response.Body).Decode(&memory)
	return memory, err
}
