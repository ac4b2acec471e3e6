package proxy_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/proxy"
)

// fuzzWait ends an exchange in which one side waits for bytes that never come.
const fuzzWait = 500 * time.Millisecond

// fuzzedProxy returns the address of a proxy that, unlike a rig, keeps nothing.
func fuzzedProxy(f *testing.F, handler http.HandlerFunc) string {
	upstreams, err := proxy.ParseUpstreams([]string{listen(f, handler).URL})
	must(f, err)
	gate := proxy.New(newEngine(f, setup{options: engine.Options{MaxBody: 1 << 10}}), proxy.Config{Upstreams: upstreams})
	return listen(f, gate).Listener.Addr().String()
}

// framings are the ways to end a head and send a body, both right and contradictory.
func framings(body string) []string {
	chunks := fmt.Sprintf("1;a=b\r\n%s\r\n%x\r\n%s\r\n0\r\nTrailing: a\r\n\r\n", body[:1], len(body)-1, body[1:])
	return []string{
		fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body),
		fmt.Sprintf("Connection: Content-Length, Content-Type\r\nContent-Length: %d\r\n\r\n%s", len(body), body),
		"Transfer-Encoding: chunked\r\n\r\n" + chunks,
		"Content-Length: 0\r\nTransfer-Encoding: chunked\r\n\r\n" + chunks,
		"\r\n" + body,
	}
}

// FuzzClientsFraming sends any bytes as a client's. A refused body must not arrive.
func FuzzClientsFraming(f *testing.F) {
	const head = "POST " + chatPath + " HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
	const last = "GET /files/last HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
	var slipped atomic.Bool
	address := fuzzedProxy(f, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		isRefused := string(body) == offer("shell") || string(body) == toolCall("shell")
		if isRefused && r.Method == http.MethodPost && !strings.HasPrefix(r.URL.Path, "/files/") {
			slipped.Store(true)
		}
		send(w, "application/json", "{}")
	})
	for _, framed := range append(framings(offer("shell")), framings(toolCall("shell"))...) {
		f.Add(head + framed)
		f.Add(head + "Expect: 100-continue\r\n" + framings(offer("search"))[2] + head + framed)
	}
	f.Fuzz(func(t *testing.T, sent string) {
		conn, err := net.Dial("tcp", address)
		must(t, err)
		defer conn.Close()
		tcp, _ := conn.(*net.TCPConn)
		must(t, tcp.SetLinger(0)) // or the ports run out
		must(t, conn.SetDeadline(time.Now().Add(fuzzWait)))
		_, _ = io.WriteString(conn, sent+last) // The proxy may hang up at any point.
		answers, _ := io.ReadAll(conn)
		if slipped.Swap(false) || strings.Contains(string(answers), "internal_error") {
			t.Fatalf("the upstream got a refused body, or the engine panicked: %q", answers)
		}
	})
}

// FuzzUpstreamsFraming sends any bytes as the upstream's. A refused call must not arrive.
func FuzzUpstreamsFraming(f *testing.F) {
	var answer atomic.Pointer[string]
	address := fuzzedProxy(f, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, *answer.Load()) // The proxy may hang up at any point.
			_ = conn.Close()
		}
	})
	for _, framed := range framings(textData + callData("shell") + doneData) {
		f.Add("HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n" + framed)
	}
	for _, framed := range framings(completion("shell")) {
		f.Add("HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: application/json\r\n" + framed)
	}
	transport := &http.Transport{DisableCompression: true} // A client would follow redirects.
	f.Cleanup(transport.CloseIdleConnections)
	f.Fuzz(func(t *testing.T, sent string) {
		answer.Store(&sent)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+chatPath, strings.NewReader(offer("search")))
		must(t, err)
		response, err := transport.RoundTrip(request)
		if err != nil {
			return
		}
		defer response.Body.Close()
		body, _ := io.ReadAll(response.Body) // A client reads what came before a reset.
		isStream := response.Header.Get("Content-Type") == "text/event-stream"
		hasCall := string(body) == completion("shell") || (isStream && strings.Contains("\n\n"+string(body), "\n\n"+callData("shell")))
		if hasCall && response.StatusCode == http.StatusOK {
			t.Fatalf("the client got %q", body)
		}
	})
}
