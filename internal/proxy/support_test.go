package proxy_test

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/proxy"
	"toolgate.example/toolgate/policy/decision"
)

const (
	patience = 20 * time.Second

	packText = `
pack: {name: test, version: 1.0.0}
routes:
  - {path: /files/*, api: none}
policies:
  chain: [tool-validation]
policy:
  tool-validation:
    declared_tools: [search]
`
	chatPath = "/v1/chat/completions"
	textData = `data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":{"content":"Hi"}}]}` + "\n\n"
	doneData = `data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":{},"finish_reason":"tool_calls"}]}` + "\n\ndata: [DONE]\n\n"
)

func offer(name string) string {
	return `{"model":"m","messages":[],"tools":[{"type":"function","function":{"name":"` + name + `"}}]}`
}

func toolCall(name string) string {
	return `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"` + name + `","arguments":{}}}`
}

func callData(name string) string {
	return `data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"c","type":"function",` +
		`"function":{"name":"` + name + `","arguments":"{}"}}]}}]}` + "\n\n"
}

func completion(name string) string {
	return `{"object":"chat.completion","choices":[{"index":0,"message":{"tool_calls":[{"id":"c","type":"function",` +
		`"function":{"name":"` + name + `","arguments":"{}"}}]},"finish_reason":"tool_calls"}]}`
}

// A setup says how a rig differs from the usual one.
type setup struct {
	pack      string
	options   engine.Options
	config    proxy.Config
	upstreams []string // in which ADDRESS stands for the test's server
}

// A rig is a proxy before a server of the test's own.
type rig struct {
	t        testing.TB
	engine   *engine.Engine
	proxy    *proxy.Handler
	front    *httptest.Server
	upstream *httptest.Server

	mu        sync.Mutex
	received  []received
	decisions []decision.Decision
}

// received is a request as the upstream got it.
type received struct {
	*http.Request
	body string
}

// start keeps each request before handler sees it. A nil handler answers {}.
func start(t *testing.T, s setup, handler http.HandlerFunc) *rig {
	t.Helper()
	g := &rig{t: t}
	g.start(s, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		g.mu.Lock()
		g.received = append(g.received, received{r, string(body)})
		g.mu.Unlock()
		if handler == nil {
			send(w, "application/json", "{}")
			return
		}
		handler(w, r)
	})
	return g
}

func (g *rig) start(s setup, handler http.HandlerFunc) {
	g.t.Helper()
	g.upstream = listen(g.t, handler)
	if s.upstreams == nil {
		s.upstreams = []string{"http://ADDRESS"}
	}
	var values []string
	for _, value := range s.upstreams {
		values = append(values, strings.ReplaceAll(value, "ADDRESS", g.upstream.Listener.Addr().String()))
	}
	var err error
	s.config.Upstreams, err = proxy.ParseUpstreams(values)
	must(g.t, err)
	s.options.Audit = func(event *audit.Event) {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.decisions = append(g.decisions, event.Decision)
	}
	g.engine = newEngine(g.t, s)
	g.proxy = proxy.New(g.engine, s.config)
	g.front = listen(g.t, g.proxy)
}

func newEngine(t testing.TB, s setup) *engine.Engine {
	t.Helper()
	if s.pack == "" {
		s.pack = packText
	}
	file := filepath.Join(t.TempDir(), "pack.yaml")
	must(t, os.WriteFile(file, []byte(s.pack), 0o600))
	source := pack.Source{Paths: []string{file}}
	packs, err := source.Load(nil)
	must(t, err)
	e, err := engine.New(packs, s.options)
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return e
}

// listen serves HTTP/1.1 and h2c.
func listen(t testing.TB, handler http.Handler) *httptest.Server {
	server := httptest.NewUnstartedServer(handler)
	server.Config.Protocols = new(http.Protocols)
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %.300v, want %.300v", what, any(got), any(want))
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%.500q lacks %q", text, part)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came true that %s", what)
		}
	}
}

// send writes a part of a response at once.
func send(w http.ResponseWriter, contentType, text string) {
	w.Header().Set("Content-Type", contentType)
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

func sendEvents(w http.ResponseWriter, text string) { send(w, "text/event-stream", text) }

func (g *rig) requests() []received {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.received
}

func (g *rig) lastDecision() decision.Decision {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.decisions[len(g.decisions)-1]
}

// onEachProtocol runs a test with a client of HTTP/1.1, and one of HTTP/2.
func onEachProtocol(t *testing.T, test func(*testing.T, *http.Client)) {
	for _, name := range []string{"http1", "http2"} {
		t.Run(name, func(t *testing.T) {
			transport := &http.Transport{Protocols: new(http.Protocols), DisableCompression: true}
			transport.Protocols.SetHTTP1(name == "http1")
			transport.Protocols.SetUnencryptedHTTP2(name == "http2")
			defer transport.CloseIdleConnections()
			test(t, &http.Client{Transport: transport, Timeout: patience})
		})
	}
}

// A reply is a response whose body the rig closes.
type reply struct{ *http.Response }

// open sends JSON, with headers as pairs, and returns once the response has begun.
func (g *rig) open(client *http.Client, method, path string, body io.Reader, header ...string) reply {
	g.t.Helper()
	request, err := http.NewRequestWithContext(g.t.Context(), method, g.front.URL+path, body)
	must(g.t, err)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := client.Do(request)
	must(g.t, err)
	g.t.Cleanup(func() { _ = response.Body.Close() })
	return reply{response}
}

func (g *rig) post(client *http.Client, path, body string, header ...string) reply {
	g.t.Helper()
	return g.open(client, http.MethodPost, path, strings.NewReader(body), header...)
}

func (r reply) text(t *testing.T) string {
	t.Helper()
	body, err := io.ReadAll(r.Body)
	must(t, err)
	return string(body)
}

// expect reads the next bytes of the body.
func (r reply) expect(t *testing.T, want string) {
	t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(r.Body, got)
	must(t, err)
	equal(t, "the next part", string(got), want)
}

func (g *rig) dial(text string) net.Conn {
	g.t.Helper()
	conn, err := net.Dial("tcp", g.front.Listener.Addr().String())
	must(g.t, err)
	g.t.Cleanup(func() { _ = conn.Close() })
	must(g.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = io.WriteString(conn, text)
	must(g.t, err)
	return conn
}

// raw sends a request as it is written.
func (g *rig) raw(text string) reply {
	g.t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(g.dial(text)), nil) //nolint:bodyclose // its connection is closed
	must(g.t, err)
	return reply{response}
}

// get sends a target as it is written, with more header lines.
func (g *rig) get(target string, lines ...string) reply {
	g.t.Helper()
	return g.raw(strings.Join(append([]string{"GET " + target + " HTTP/1.1", "Host: localhost"}, lines...), "\r\n") + "\r\n\r\n")
}
