package e2e_test

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// TestEveryWayDecidesAlike holds each way to the table, and each HTTP way to
// the first in all that the client, the upstream and the log get.
func TestEveryWayDecidesAlike(t *testing.T) {
	t.Parallel()
	issuer := harness.NewIssuer(t)
	pack := filepath.Join(harness.WriteFiles(t, map[string]string{"pack.yaml": waysPack, "keys.json": issuer.JWKS}), "pack.yaml")
	cases := waysCases(t, issuer)
	first := map[string]string{}
	firstReplies := map[string]string{}

	harness.OnEachWay(t, func(t *testing.T, way harness.Way) {
		var answer atomic.Pointer[string]
		gate := way.Start(t, harness.Serve{Pack: pack}, answerWith(&answer))
		seen := map[string]string{}
		ids := map[string]string{}
		for _, c := range cases {
			answer.Store(&c.answer)
			response := gate.Proxy.Send(t, c.request)
			received := gate.Upstream.Take()
			c.check(t, response.Body, received)
			seen[c.name] = describeExchange(response, received)
			firstReplies[c.name] = cmp.Or(firstReplies[c.name], withoutIDs(response.Body))
			ids[c.name] = decisionID(response)
		}
		gate.Toolgate.Stop() // The log is now complete.
		logged := gate.Toolgate.Decisions()
		for _, c := range cases {
			got := withoutIDs(seen[c.name] + describeLog(logged, ids[c.name]))
			want, isCompared := first[c.name]
			if !isCompared {
				first[c.name] = got
			} else if got != want {
				t.Errorf("%s:\n%s\nthe first way gave:\n%s", c.name, got, want)
			}
		}
	})

	t.Run("stdio", func(t *testing.T) {
		session := startStdioSession(t, pack)
		for _, c := range cases {
			if c.request.Path != "/mcp" || c.needsHTTP {
				continue
			}
			reply, received := session.exchange(c.request.Body, c.answer)
			c.check(t, reply, received)
			want, isCompared := firstReplies[c.name]
			if got := withoutIDs(howToAnswer.ReplaceAllString(reply, "Decision")); isCompared && got != want {
				t.Errorf("%s:\n%s\nthe first way gave:\n%s", c.name, got, want)
			}
		}
	})
}

// howToAnswer is what stdio adds to a pending call, since it has no operator to watch a console.
var howToAnswer = regexp.MustCompile(`Tell the user, who alone may answer, .*?Decision`)

func answerWith(answer *atomic.Pointer[string]) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		body := *answer.Load()
		w.Header().Set("Content-Type", "text/event-stream")
		if strings.HasPrefix(body, "{") {
			w.Header().Set("Content-Type", "application/json")
		}
		_, _ = io.WriteString(w, body)
	}
}

// check compares what the client and the upstream got with what the case says.
func (c *wayCase) check(t *testing.T, body string, received []request) {
	t.Helper()
	passedOnce := len(received) == 1 && received[0].Body == c.request.Body
	switch {
	case c.stopped && len(received) > 0, !c.stopped && !passedOnce:
		t.Errorf("%s: the upstream got %.300v, and the client %s", c.name, received, body)
	case c.shows == "" && body != c.answer:
		t.Errorf("%s: the answer became %s", c.name, body)
	case !strings.Contains(body, c.shows):
		t.Errorf("%s: %q is missing from %s", c.name, c.shows, body)
	case c.hides != "" && strings.Contains(body, c.hides):
		t.Errorf("%s: %q reached the client in %s", c.name, c.hides, body)
	}
}

// comparedHeader matches those that toolgate sets or removes.
var comparedHeader = regexp.MustCompile(`^(X-Toolgate-.*|X-Should-Retry|Www-Authenticate|Content-Type|Content-Encoding|Accept-Encoding|Authorization|X-Agent-Token)$`)

func describeExchange(response harness.Response, received []request) string {
	text := fmt.Sprintf("client: %d %s %s\n", response.Status, describeHeader(response.Header), response.Body)
	for _, got := range received {
		text += fmt.Sprintf("upstream: %s %s %s\n", got.Method, got.Path, describeHeader(got.Header))
	}
	return text
}

func describeHeader(header http.Header) string {
	compared := header.Clone()
	maps.DeleteFunc(compared, func(name string, _ []string) bool { return !comparedHeader.MatchString(name) })
	return fmt.Sprint(compared)
}

func describeLog(logged []harness.Decision, id string) string {
	own := slices.DeleteFunc(slices.Clone(logged), func(d harness.Decision) bool { return d.ID != id })
	return fmt.Sprintf("log: %+v", own)
}

// varying matches what differs from run to run: ids, ports, times, and the wait for a budget.
var varying = regexp.MustCompile(`[A-Z2-7]{16,}|127\.0\.0\.1:\d+|\d{4}-\d\d-\d\dT[\d:.]+Z|\b\d+[hms][\dms]*\b`)

func withoutIDs(text string) string {
	return varying.ReplaceAllString(text, "_")
}
