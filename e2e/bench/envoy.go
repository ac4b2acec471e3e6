package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"
)

const completion = `{"id":"chatcmpl-1","object":"chat.completion","model":"m",` +
	`"choices":[{"index":0,"message":{"role":"assistant","content":"Done."},"finish_reason":"stop"}]}`

// envoy shows what a client sees through a real Envoy.
func (b *bench) envoy(ctx context.Context) error {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // The client reports a broken exchange.
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, completion)
	}))
	defer upstream.Close()
	setups := b.setups()
	for _, workload := range []string{"small", "agent"} {
		if !slices.Contains(b.workloads, workload) {
			continue
		}
		r, err := b.request(workload)
		if err != nil {
			return err
		}
		results, err := alternate(b, workload+" through Envoy", setups, func(s setup) (sample, error) {
			return b.measureSetup(ctx, s, upstream.Listener.Addr().String(), r)
		})
		if err != nil {
			return err
		}
		t := newTable(fmt.Sprintf("Through Envoy, %s: latency in µs at %d requests a second, and throughput", workload, b.rate),
			"Set-up", "p50", "Added p50", "p99", "Added p99", "Requests a second", "÷ Envoy alone")
		alone := results[0]
		for i, got := range results {
			t.add(setups[i].name, got[p50], got[p50].minus(alone[p50]), got[p99], got[p99].minus(alone[p99]),
				got[perSecond], got[perSecond].over(alone[perSecond]))
		}
		t.print()
	}
	return nil
}

func (b *bench) measureSetup(ctx context.Context, s setup, upstream string, r request) (sample, error) {
	through := func(judge string, undeclaredStatus int) (sample, error) {
		return s.envoy(judge, upstream).with(ctx, func(envoy process) (sample, error) {
			client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}, Timeout: patience}
			defer client.CloseIdleConnections()
			if err := post(ctx, client, envoy.address, r.withUndeclaredTool(), undeclaredStatus); err != nil {
				return nil, err
			}
			return b.measureHTTP(func() error { return post(ctx, client, envoy.address, r, http.StatusOK) })
		})
	}
	if s.judge == nil {
		return through(upstream, http.StatusOK) // no filter uses the judge's clusters
	}
	return s.judge.with(ctx, func(judge process) (sample, error) { return through(judge.address, http.StatusForbidden) })
}

func (b *bench) measureHTTP(send func() error) (sample, error) {
	if _, err := closedLoop(b.warmup(), send); err != nil {
		return nil, err
	}
	latencies, err := openLoop(b.duration*3/2, b.rate, send) // longer, for a p99 needs many requests
	if err != nil {
		return nil, err
	}
	start := time.Now()
	sent, err := closedLoop(b.duration*2/3, send)
	return sample{perSecond: float64(sent) / time.Since(start).Seconds(), p50: latencies.percentile(50), p99: latencies.percentile(99)}, err
}

func post(ctx context.Context, client *http.Client, address string, r request, wantStatus int) error {
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+r.path, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	out.Header.Set("Content-Type", "application/json")
	response, err := client.Do(out)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != wantStatus || (wantStatus == http.StatusOK && string(body) != completion) {
		return fmt.Errorf("got status %d and %.300q, want %d", response.StatusCode, body, wantStatus)
	}
	return nil
}
