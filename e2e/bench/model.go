package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// heldGap parts the events of a call. A gate holds them back, so they cannot be in lockstep.
const heldGap = time.Millisecond

// apiKey is what the client sends, and what LiteLLM demands.
var apiKey = "sk-" + rand.Text()

// play is a script, and how it is timed.
type play struct {
	script
	// gap is the time between events. If it is 0 they are in lockstep: each is sent once
	// the client has the one before, so that it is a chunk of its own, as with a real model.
	gap time.Duration
	// onFirstToken, if set, is called by the client before it reads on.
	onFirstToken func()
}

// model is both ends of a turn: the upstream that answers, and the client that asks.
type model struct {
	upstream *httptest.Server
	client   *http.Client
	playing  atomic.Pointer[play]
	turns    atomic.Int64
	receipts sync.Map // by X-Turn, a channel on which the client confirms each text event
}

func newModel() *model {
	m := &model{client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 1024}, Timeout: 2 * patience}}
	m.upstream = httptest.NewServer(m)
	return m
}

func (m *model) address() string { return m.upstream.Listener.Addr().String() }

func (m *model) close() {
	m.client.CloseIdleConnections()
	m.upstream.Close()
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body) // The client reports a broken exchange.
	p := m.playing.Load()
	if p.whole != "" {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, p.whole)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	flusher := http.NewResponseController(w)
	send := func(events string) {
		_, _ = io.WriteString(w, events)
		_ = flusher.Flush()
	}
	stored, _ := m.receipts.Load(r.Header.Get("X-Turn"))
	receipts, _ := stored.(chan struct{})
	send(strings.Join(p.opening, ""))
	for _, event := range p.text {
		send(event)
		if p.gap > 0 {
			time.Sleep(p.gap)
			continue
		}
		select {
		case <-receipts:
		case <-r.Context().Done():
			return
		}
	}
	for i, event := range p.closing {
		if i > 0 {
			time.Sleep(max(p.gap, heldGap))
		}
		send(event)
	}
}

// reply is what the client saw of a turn.
type reply struct {
	status     int
	body       []byte
	events     int // of text
	firstToken time.Duration
}

// ask takes one turn of the current play. The reply holds what came before any error.
func (m *model) ask(ctx context.Context, address string) (reply, error) {
	p := m.playing.Load()
	turn := strconv.FormatInt(m.turns.Add(1), 10)
	receipts := make(chan struct{}, len(p.text))
	m.receipts.Store(turn, receipts)
	defer m.receipts.Delete(turn)

	body := strings.Replace(p.request, lastPrompt, lastPrompt+turn, 1)
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+p.path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	out.Header = http.Header{"Content-Type": {"application/json"}, "X-Api-Key": {apiKey}, "X-Turn": {turn}}
	if p.path == "/v1/messages" {
		out.Header.Set("Anthropic-Version", "2023-06-01")
	}
	start := time.Now()
	response, err := m.client.Do(out)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()

	got := reply{status: response.StatusCode}
	var received bytes.Buffer
	mark := []byte(p.textMark)
	lines := bufio.NewScanner(io.TeeReader(response.Body, &received))
	for lines.Scan() {
		if got.events == len(p.text) || !bytes.Contains(lines.Bytes(), mark) {
			continue
		}
		got.events++
		if got.events == 1 {
			got.firstToken = time.Since(start)
			if p.onFirstToken != nil {
				p.onFirstToken()
			}
		}
		receipts <- struct{}{}
	}
	got.body = received.Bytes()
	return got, lines.Err()
}

// take is ask for a turn that must pass.
func (m *model) take(ctx context.Context, address string) (reply, error) {
	p := m.playing.Load()
	got, err := m.ask(ctx, address)
	if err != nil {
		return got, err
	}
	isWhole := got.events == len(p.text) && bytes.Contains(got.body, []byte(p.callMark)) && bytes.Contains(got.body, []byte(p.endMark))
	if got.status != http.StatusOK || !isWhole {
		return got, fmt.Errorf("a turn got status %d and %d of %d events, and ended with %q", got.status, got.events, len(p.text), got.ending())
	}
	return got, nil
}

func (r reply) ending() []byte { return r.body[max(0, len(r.body)-600):] }
