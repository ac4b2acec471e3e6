package proxy_test

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/proxy"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// keyed enters each call of search in the ledger.
var keyed = setup{
	pack:   `policy: {tool-validation: {declared_tools: [search]}, idempotency: {tools: {search: {keep: 1h}}}}`,
	config: proxy.Config{Caller: &tool.Caller{ID: "ann"}},
}

func wantOutage(t *testing.T, response reply, status int, effect string) {
	t.Helper()
	equal(t, "the status", response.StatusCode, status)
	equal(t, "the code", response.Header.Get("X-Toolgate-Code"), "upstream_unavailable")
	equal(t, "the effect", response.Header.Get("X-Toolgate-Effect"), effect)
}

func TestAnUnreachedCallIsImpossibleAndMayBeRepeated(t *testing.T) {
	g := start(t, keyed, nil)
	g.upstream.Close()
	for range 2 {
		response := g.post(http.DefaultClient, "/mcp", toolCall("search"))
		wantOutage(t, response, http.StatusBadGateway, "impossible")
		equal(t, "x-should-retry", response.Header.Get("X-Should-Retry"), "")
		contains(t, response.text(t), `"id":7,"error"`)
		equal(t, "the audited effect", g.lastDecision().Effect, decision.Impossible)
	}
	response := g.post(http.DefaultClient, "/v1/messages", `{"model":"m","max_tokens":1,"messages":[]}`, "Anthropic-Version", "2023-06-01")
	wantOutage(t, response, http.StatusBadGateway, "impossible")
	contains(t, response.text(t), `"type":"error"`)
}

func TestACallThatWasSentIsUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		status  int
		handler http.HandlerFunc
	}{
		"no answer": {http.StatusBadGateway, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
		"half an answer": {http.StatusBadGateway, func(w http.ResponseWriter, _ *http.Request) {
			send(w, "application/json", `{"jsonrpc":"2.0",`)
			panic(http.ErrAbortHandler)
		}},
		"silence": {http.StatusGatewayTimeout, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
	} {
		t.Run(name, func(t *testing.T) {
			s := keyed
			if c.status == http.StatusGatewayTimeout {
				s.config.UpstreamTimeout = 500 * time.Millisecond
			}
			g := start(t, s, c.handler)
			response := g.post(http.DefaultClient, "/mcp", toolCall("search"))
			wantOutage(t, response, c.status, "unknown")
			equal(t, "x-should-retry", response.Header.Get("X-Should-Retry"), "false")
			equal(t, "the code of a repeat", g.post(http.DefaultClient, "/mcp", toolCall("search")).Header.Get("X-Toolgate-Code"), "effect_unknown")
			equal(t, "the count of requests", len(g.requests()), 1)
		})
	}
}

func TestAClientThatLeavesCancelsItsCall(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		ctx, leave := context.WithCancel(t.Context())
		defer leave()
		g := start(t, keyed, func(_ http.ResponseWriter, r *http.Request) {
			leave()
			<-r.Context().Done()
		})
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.front.URL+"/mcp", strings.NewReader(toolCall("search")))
		must(t, err)
		_, err = client.Do(request) //nolint:bodyclose // there is no response
		equal(t, "that it failed", err != nil, true)
		eventually(t, "the effect is unknown", func() bool { return g.lastDecision().Effect == decision.Unknown })
		eventually(t, "the upstream was told", func() bool { return g.requests()[0].Context().Err() != nil })
	})
}

func TestNoRequestIsSentTwice(t *testing.T) {
	for name, request := range map[string]string{
		"a GET":           "GET /break HTTP/1.1\r\nHost: localhost\r\n\r\n",
		"a key":           "POST /break HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: 1\r\nContent-Length: 0\r\n\r\n",
		"a key with body": "POST /break HTTP/1.1\r\nHost: localhost\r\nIdempotency-Key: 1\r\nContent-Length: 2\r\n\r\n{}",
	} {
		t.Run(name, func(t *testing.T) {
			g := start(t, setup{}, func(_ http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/break" {
					panic(http.ErrAbortHandler)
				}
			})
			g.get("/opens-the-connection")
			wantOutage(t, g.raw(request), http.StatusBadGateway, "unknown")
			equal(t, "the count of requests", len(g.requests()), 2)
			equal(t, "the connection", g.requests()[1].RemoteAddr, g.requests()[0].RemoteAddr)
		})
	}
}

// Go's client would repeat a request whose stream the server resets with PROTOCOL_ERROR.
func TestNoRequestIsSentTwiceOnHTTP2(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	var requests atomic.Int64
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go resetStreams(conn, &requests)
		}
	}()
	g := start(t, setup{upstreams: []string{"h2c://" + listener.Addr().String()}}, nil)
	wantOutage(t, g.get("/x"), http.StatusBadGateway, "unknown")
	equal(t, "the count of requests", requests.Load(), 1)
}

func resetStreams(conn net.Conn, requests *atomic.Int64) {
	const headersFrame = 1
	defer conn.Close()
	_, _ = io.CopyN(io.Discard, conn, int64(len("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")))
	_, _ = conn.Write([]byte{0, 0, 0, 4, 0, 0, 0, 0, 0}) // no settings
	for {
		var head [9]byte
		if _, err := io.ReadFull(conn, head[:]); err != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(binary.BigEndian.Uint32(head[:])>>8))
		if head[3] == headersFrame {
			requests.Add(1)
			_, _ = conn.Write(slices.Concat([]byte{0, 0, 4, 3, 0}, head[5:], []byte{0, 0, 0, 1}))
		}
	}
}
