package harness

import (
	"encoding/json"
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing"
)

// Briefing is the MCP server of examples/briefing, running.
type Briefing struct{ Client }

// Runs says how often each tool has run.
type Runs map[string]int

// StartBriefing returns once the server is listening.
func StartBriefing(t testing.TB, flags ...string) Briefing {
	t.Helper()
	binary, err := buildBriefing()
	must(t, err)
	process := Command{Args: append([]string{binary, "-listen", "127.0.0.1:0"}, flags...)}.Start(t)
	return Briefing{Client{process.announced(`listening address=(\S+)\n`)}}
}

// Handler lets an Upstream pass its requests on to the server.
func (b Briefing) Handler() http.Handler {
	return httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: b.Address})
}

// Runs asks the server itself, with no gate in between.
func (b Briefing) Runs(t testing.TB) Runs {
	t.Helper()
	var runs Runs
	must(t, json.Unmarshal([]byte(b.Send(t, Request{Method: http.MethodGet, Path: "/runs"}).Body), &runs))
	return runs
}
