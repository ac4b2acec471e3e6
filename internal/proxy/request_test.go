package proxy_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/proxy"
	"toolgate.example/toolgate/internal/tool"
)

func offerOfSize(size int, name string) string {
	return strings.Repeat(" ", size-len(offer(name))) + offer(name)
}

// withoutLength hides a body's length from the client.
func withoutLength(body string) io.Reader { return io.MultiReader(strings.NewReader(body)) }

func TestBodiesAreJudgedUpToTheLimit(t *testing.T) {
	const limit = 3 << 20
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := start(t, setup{options: engine.Options{MaxBody: limit}}, nil)
		for _, size := range []int{200, 128 << 10, 128<<10 + 1, 2 << 20, limit, limit + 1} {
			for _, reader := range []func(string) io.Reader{withoutLength, func(body string) io.Reader { return strings.NewReader(body) }} {
				allowed := g.open(client, http.MethodPost, chatPath, reader(offerOfSize(size, "search")))
				denied := g.open(client, http.MethodPost, chatPath, reader(offerOfSize(size, "shell")))
				if size > limit {
					equal(t, "the status", allowed.StatusCode, http.StatusRequestEntityTooLarge)
					continue
				}
				equal(t, "the status", allowed.StatusCode, http.StatusOK)
				equal(t, "the status", denied.StatusCode, http.StatusForbidden)
				equal(t, "the upstream's body", g.requests()[len(g.requests())-1].body, offerOfSize(size, "search"))
			}
		}
		equal(t, "the count of requests", len(g.requests()), 10)
		eventually(t, "all memory is free", func() bool { return g.engine.InFlight() == 0 })
	})
}

func TestInShadowABodyPastTheLimitPassesWhole(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := start(t, setup{pack: strings.Replace(packText, "name: test", "name: test, mode: shadow", 1), options: engine.Options{MaxBody: 1000}}, nil)
		body := offerOfSize(300_000, "shell")
		g.post(client, chatPath, body)
		g.open(client, http.MethodPost, chatPath, withoutLength(body))
		equal(t, "the count of requests", len(g.requests()), 2)
		for _, request := range g.requests() {
			equal(t, "the upstream's body", request.body, body)
		}
	})
}

func TestMemoryIsFreeWhileTheModelThinks(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := start(t, setup{}, func(w http.ResponseWriter, r *http.Request) {
			sendEvents(w, "")
			<-r.Context().Done()
		})
		g.post(client, chatPath, offerOfSize(1<<20, "search"))
		equal(t, "the memory in use", g.engine.InFlight(), 0)
	})
}

func TestAnUnreadRouteStreamsBothWays(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := &rig{t: t}
		g.start(setup{options: engine.Options{MaxBody: 4}}, func(w http.ResponseWriter, r *http.Request) {
			_ = http.NewResponseController(w).EnableFullDuplex()
			for lines := bufio.NewScanner(r.Body); lines.Scan(); {
				send(w, "text/plain", lines.Text())
			}
		})
		body, sender := io.Pipe()
		go func() { _, _ = io.WriteString(sender, "first\n") }()
		echo := g.open(client, http.MethodPost, "/files/echo", body)
		echo.expect(t, "first")
		_, _ = io.WriteString(sender, "second\n")
		must(t, sender.Close())
		equal(t, "the rest", echo.text(t), "second")
	})
}

func TestAClientThatStallsInItsBodyIsEnded(t *testing.T) {
	g := start(t, setup{config: proxy.Config{ClientTimeout: 100 * time.Millisecond}}, nil)
	head := " HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1000000\r\n\r\n" + strings.Repeat(" ", 200_000)
	equal(t, "the status", g.raw("POST "+chatPath+head).StatusCode, http.StatusRequestTimeout)
	equal(t, "the count of requests", len(g.requests()), 0)
	eventually(t, "all memory is free", func() bool { return g.engine.InFlight() == 0 })
	equal(t, "the status on an unread route", g.raw("POST /files/a"+head).StatusCode, http.StatusRequestTimeout)

	trickle := g.dial("POST " + chatPath + head)
	eventually(t, "a trickle was cut off", func() bool {
		_, err := io.WriteString(trickle, " ")
		return err != nil
	})
}

func TestAnEditedBodyReplacesTheClients(t *testing.T) {
	g := start(t, setup{pack: packText + "    remove_from_offer: true\n"}, nil)
	g.open(http.DefaultClient, http.MethodPost, chatPath, withoutLength(`{"tools":[{"name":"search"},{"name":"shell"}]}`))
	got := g.requests()[0]
	equal(t, "the upstream's body", got.body, `{"tools":[{"name":"search"}]}`)
	equal(t, "its length", got.ContentLength, int64(len(got.body)))
}

func TestTheUpstreamGetsTheHeadersThatWereJudged(t *testing.T) {
	g := start(t, setup{config: proxy.Config{Caller: &tool.Caller{ID: "user:ann"}}}, nil)
	body := offer("search")
	response := g.raw("POST " + chatPath + " HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer key\r\n" +
		"Connection: Content-Encoding, X-Toolgate-Verdict, Accept-Encoding, Upgrade\r\nContent-Encoding: gzip\r\nUpgrade: h2c\r\nHttp2-Settings: AA\r\n" +
		"X-Forwarded-For: 10.0.0.1\r\nX-Forwarded-Port: 1\r\nForwarded: for=a\r\nX-Toolgate-Caller: root\r\nProxy-Authorization: Basic AA\r\n" +
		"Transfer-Encoding: chunked\r\nTrailer: Late\r\n\r\n" + fmt.Sprintf("%x\r\n%s\r\n0\r\nLate: 1\r\n\r\n", len(body), body))
	equal(t, "the status", response.StatusCode, http.StatusOK)
	got := g.requests()[0]
	want := http.Header{
		"Authorization": {"Bearer key"}, "Accept-Encoding": {"identity"}, "Content-Length": {fmt.Sprint(len(body))},
		"X-Toolgate-Verdict": {"allow"}, "X-Toolgate-Decision-Id": {response.Header.Get("X-Toolgate-Decision-Id")},
	}
	equal(t, "the header", fmt.Sprint(got.Header), fmt.Sprint(want))
	equal(t, "the count of trailers", len(got.Trailer), 0)
	equal(t, "the host", got.Host, g.upstream.Listener.Addr().String())
	equal(t, "the caller", g.lastDecision().Caller, "user:ann")
}

func TestAWebSocketPassesOnlyUnread(t *testing.T) {
	g := start(t, setup{}, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			return
		}
		conn, buffer, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+r.Header.Get("Upgrade")+"\r\n\r\n")
		_, _ = io.Copy(conn, buffer)
	})
	equal(t, "the status", g.get("/v1/responses", "Connection: Upgrade", "Upgrade: websocket").StatusCode, http.StatusUpgradeRequired)
	equal(t, "the status of h2c", g.get("/files/a", "Connection: Upgrade", "Upgrade: h2c").StatusCode, http.StatusOK)

	tunnel := g.open(&http.Client{}, http.MethodGet, "/files/a", nil, "Connection", "Upgrade", "Upgrade", "websocket")
	writer, isTunnel := tunnel.Body.(io.Writer)
	if !isTunnel {
		t.Fatalf("the answer is %s", tunnel.Status)
	}
	_, _ = io.WriteString(writer, "ping")
	tunnel.expect(t, "ping")
}

func TestOnlyLoopbackAndAllowedHostsPass(t *testing.T) {
	g := start(t, setup{config: proxy.Config{AllowedHosts: []string{"*.Example.org"}}}, nil)
	for host, want := range map[string]int{
		"localhost:1": 200, "LOCALHOST.": 200, "127.0.0.2": 200, "[::1]:80": 200, "app.example.org:8443": 200,
		"example.org": 403, "localhost.example.com": 403, "127.0.0.1.example.com": 403, "0.0.0.0": 403,
	} {
		equal(t, "the status for the host "+host, g.raw("GET / HTTP/1.1\r\nHost: "+host+"\r\n\r\n").StatusCode, want)
		equal(t, "the status for the origin "+host, g.get("/files/a", "Origin: http://"+host).StatusCode, want)
	}
	equal(t, "the code", g.get("/", "Origin: null", "Connection: Origin").Header.Get("X-Toolgate-Code"), "host_not_allowed")
	equal(t, "the audited code", g.lastDecision().Code, "host_not_allowed")
	equal(t, "the count of requests", len(g.requests()), 10)
}

func TestOAuthMetadataIsServedOutsideThePrefix(t *testing.T) {
	const pack = `
identity:
  jwt: {issuer: "https://issuer.example.org", audience: tools, jwks: "http://127.0.0.1:1/keys"}
policy: {tool-validation: {declared_tools: [search]}}
`
	g := start(t, setup{pack: pack, upstreams: []string{"/mcp=http://ADDRESS"}}, nil)
	contains(t, g.get("/.well-known/oauth-protected-resource/mcp").text(t), `"http://localhost/mcp"`)
	equal(t, "the status of another path", g.get("/.well-known/other").StatusCode, http.StatusNotFound)
}
