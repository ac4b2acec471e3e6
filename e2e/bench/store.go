package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/store"
)

const storePack = `
identity: {anonymous_state: true}
policy:
  idempotency: {tools: {charge: {key: key}}}
`

// store compares guarded calls on a file with those of an earlier release,
// and with those on a file that has many entries.
func (b *bench) store(ctx context.Context) error {
	pack := filepath.Join(b.dir, "store-pack.yaml")
	full := cmp.Or(b.fullStore, filepath.Join(b.dir, "full.db"))
	if err := os.WriteFile(pack, []byte(storePack), 0o600); err != nil {
		return err
	}
	servers := []server{
		storeServer("baseline", b.baselineBinary, pack, ""),
		storeServer("toolgate", b.toolgateBinary, pack, ""),
		storeServer("toolgate, full", b.toolgateBinary, pack, full),
	}
	if err := b.prepareFull(ctx, servers[2], full); err != nil {
		return err
	}
	columns := []string{"In flight", "Baseline", "Empty", "To baseline", fmt.Sprint(b.entries, " entries"), "To baseline", "To empty"}
	rates := newTable("Guarded calls a second on a file", columns...)
	costs := newTable("CPU per guarded call on a file, µs", columns...)
	for _, workers := range []int{1, inFlight, 4 * inFlight} {
		results, err := alternate(b, fmt.Sprint("the store, ", workers, " in flight"), servers, func(s server) (sample, error) {
			return s.with(ctx, func(p process) (sample, error) { return b.guardCalls(ctx, p, workers) })
		})
		if err != nil {
			return err
		}
		for name, t := range map[metric]*table{perSecond: rates, cpu: costs} {
			baseline := results[0][name]
			empty := results[1][name]
			filled := results[2][name]
			t.add(fmt.Sprint(workers), baseline, empty, empty.over(baseline), filled, filled.over(baseline), filled.over(empty))
		}
	}
	rates.print()
	costs.print()
	return nil
}

// prepareFull fills the server's store, unless an earlier run has left it.
func (b *bench) prepareFull(ctx context.Context, s server, path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	// The ledger scans a store that it has never used, so it gets this one while it is empty.
	if _, err := s.with(ctx, func(p process) (sample, error) { return b.guardCalls(ctx, p, 1) }); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "filling a store with", b.entries, "entries")
	return fill(ctx, path, b.entries)
}

// storeServer serves the dispatch API, with a new store unless path names one.
func storeServer(name, binary, pack, path string) server {
	return server{name: name, command: func(address, dir string) ([]string, error) {
		file := path
		if file == "" {
			file = filepath.Join(dir, "toolgate.db")
		}
		return []string{
			binary, "serve", "--pack", pack, "--grpc", "127.0.0.1:0", "--http", address, "--store", file,
			"--decision-log", filepath.Join(dir, "decisions.jsonl"),
		}, nil
	}}
}

// guardCalls measures calls that each take a new key, and then report a result.
func (b *bench) guardCalls(ctx context.Context, p process, workers int) (sample, error) {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: workers}, Timeout: patience}
	defer client.CloseIdleConnections()
	calls := "http://" + p.address + "/v1/calls"
	call := func() error {
		id, err := dispatch(ctx, client, calls, fmt.Sprintf(`{"name":"charge","arguments":{"key":%q,"order":%[1]q}}`, rand.Text()))
		if err != nil {
			return err
		}
		_, err = dispatch(ctx, client, calls+"/"+id+"/result", `{"result":{"charged":true}}`)
		return err
	}
	// A new store's files and caches take longer to settle than a check does.
	if _, err := closedLoopOf(workers, b.duration, call); err != nil {
		return nil, err
	}
	before, errBefore := p.cpuTime()
	began := time.Now()
	count, err := closedLoopOf(workers, 2*b.duration, call)
	rate := float64(count) / time.Since(began).Seconds()
	after, errAfter := p.cpuTime()
	return sample{perSecond: rate, cpu: micros(after-before) / float64(count)}, errors.Join(errBefore, err, errAfter)
}

// dispatch returns the id of a decision that allows.
func dispatch(ctx context.Context, client *http.Client, url, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	var answer struct {
		ID       string                     `json:"decision_id"`
		Verdict  string                     `json:"verdict"`
		Findings []struct{ Message string } `json:"findings"`
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return "", err
	}
	if answer.Verdict != "allow" {
		return "", fmt.Errorf("%s answered %s with %+v", url, response.Status, answer)
	}
	return answer.ID, nil
}

// fill stores what finished calls leave. Their keys come in no order, as real
// ones do: sorted keys would pack each page, and the next write would have to split it.
func fill(ctx context.Context, path string, entries int) error {
	s, err := store.Open(ctx, path, time.Now)
	if err != nil {
		return err
	}
	const step = 4000
	record := make([]byte, 660)
	for left := entries / 3; left > 0; left -= step {
		err := s.Update(ctx, "", func(tx store.Tx) error {
			expires := tx.Now().Add(24 * time.Hour)
			for range min(left, step) {
				id := rand.Text() + rand.Text()
				digest := sha512.Sum512([]byte(id))
				tx.Put("key/"+hex.EncodeToString(digest[:20]), []byte(id), expires)
				tx.Put("pack-key/"+hex.EncodeToString(digest[20:40]), []byte(id), expires)
				tx.Put("attempt/"+id, record, expires)
			}
			return nil
		})
		if err != nil {
			return errors.Join(err, s.Close())
		}
	}
	return s.Close()
}
