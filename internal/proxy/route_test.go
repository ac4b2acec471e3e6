package proxy_test

import (
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/proxy"
)

func TestPathsAreMappedByTheLongestPrefix(t *testing.T) {
	g := start(t, setup{upstreams: []string{"/a=http://ADDRESS", "/a/b/=http://ADDRESS/base/", "/mcp=h2c://ADDRESS/rpc"}}, nil)
	for sent, want := range map[string]string{
		"/a":                      "/",
		"/a/bc":                   "/bc",
		"/a/b":                    "/base/",
		"/a/b/c/":                 "/base/c/",
		"/mcp?":                   "/rpc?",
		"/a/x?b=%zz;c&a=1+2&a":    "/x?b=%zz;c&a=1+2&a",
		"/a/arn%3Aaws%2Fm:run":    "/arn%3Aaws%2Fm:run",
		"/a/{x}%2Fy":              "/%7Bx%7D%2Fy",
		"/a/v1..2/...":            "/v1..2/...",
		"/a//localhost:1/x":       "//localhost:1/x",
		"http://localhost:1/a/x?": "/x?",
	} {
		equal(t, "the status of "+sent, g.get(sent).StatusCode, http.StatusOK)
		got := g.requests()[len(g.requests())-1]
		equal(t, "the target of "+sent, got.RequestURI, want)
		equal(t, "that it came by HTTP/2", got.ProtoMajor == 2, strings.HasPrefix(sent, "/mcp"))
	}
	passed := len(g.requests())
	for sent, want := range map[string]string{
		"/": "no_upstream", "/ab": "no_upstream", "/%61/x": "no_upstream",
		"/mcp/../x": "ambiguous_body", "/mcp/%2e%2E/mcp": "ambiguous_body", "/mcp/..%2fmcp": "ambiguous_body", "/mcp/..;/mcp": "ambiguous_body",
		`/mcp/..\mcp`: "ambiguous_body", "/mcp/%252e%252e/%25": "ambiguous_body", "/mcp/%23/../..": "ambiguous_body",
		"/a/%62/x": "ambiguous_body", "/a//b": "ambiguous_body", "/a/./b": "ambiguous_body", "/a/b%2Fx": "ambiguous_body",
	} {
		equal(t, "the code of "+sent, g.get(sent).Header.Get("X-Toolgate-Code"), want)
	}
	tunnel := g.raw("CONNECT " + g.upstream.Listener.Addr().String() + " HTTP/1.1\r\nHost: localhost\r\n\r\n")
	equal(t, "the code of a tunnel", tunnel.Header.Get("X-Toolgate-Code"), "unsupported_body")
	equal(t, "the count of requests", len(g.requests()), passed)
}

func TestNoPathLeavesItsBase(t *testing.T) {
	g := start(t, setup{upstreams: []string{"/in=http://ADDRESS/base"}}, nil)
	pieces := []string{"/", "/", ".", "..", "%2e", "%2F", "%5c", "%252e", "%25", "in", ";", "%23"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		sent := "/in/"
		for range random.IntN(8) {
			sent += pieces[random.IntN(len(pieces))]
		}
		g.get(sent, "Connection: close")
	}
	equal(t, "that many passed", len(g.requests()) > 200, true)
	for _, request := range g.requests() {
		read := request.RequestURI
		for range 3 {
			if !strings.HasPrefix(path.Clean(strings.ReplaceAll(read, `\`, "/"))+"/", "/base/") {
				t.Errorf("%s leaves the base", request.RequestURI)
			}
			if decoded, err := url.PathUnescape(read); err == nil {
				read = decoded
			}
		}
	}
}

func TestRedirectsAreNotFollowedAndStayBehindTheGate(t *testing.T) {
	g := start(t, setup{upstreams: []string{"/in=http://ADDRESS/base"}}, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", strings.ReplaceAll(r.Header.Get("To"), "SELF", r.Host))
		w.WriteHeader(http.StatusTemporaryRedirect)
	})
	locations := map[string]string{
		"http://SELF/base/mcp/?a=%20": "/in/mcp/?a=%20",
		"/base":                       "/in",
		"next":                        "/in/next",
		"/other":                      "/other",
		"http://localhost:1/base":     "http://localhost:1/base",
	}
	for sent, want := range locations {
		equal(t, "the location", g.get("/in/mcp", "To: "+sent).Header.Get("Location"), want)
	}
	equal(t, "the count of requests", len(g.requests()), len(locations))
}

func TestBadUpstreamsAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		"api.example.org":                  "not an http",
		"localhost:8080":                   "not an http",
		"ftp://example.org":                "not an http",
		"http://":                          "not an http",
		"http://example.org:99999":         "not an http",
		"/a=":                              "not an http",
		"a=http://example.org":             "not a plain path",
		"/a/*=http://example.org":          "not a plain path",
		"/a/..=http://example.org":         "not a plain path",
		"http://u:secret@example.org":      "cannot have a user",
		"http://example.org/?key=secret":   "cannot have a user",
		"example.org/?key=secret":          "not a",
		"http://a.example /=http://b.test": "two upstreams",
	} {
		_, err := proxy.ParseUpstreams(strings.Fields(values))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v, want %q", values, err, want)
		}
	}
}
