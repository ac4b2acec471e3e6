package policy_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

// An exchange is a request and the upstream's answer to it.
type exchange struct {
	request policy.Request
	status  int
	header  http.Header
	body    string
	cuts    *rand.Rand // nil for one chunk
}

// received is what the client gets.
type received struct {
	status   int
	header   http.Header
	body     string
	decision policy.Decision
}

func answered(request, contentType, body string) exchange {
	return exchange{
		request: policy.Request{Path: "/v1/chat/completions", Body: []byte(request)},
		status:  http.StatusOK, header: http.Header{"Content-Type": {contentType}}, body: body,
	}
}

func (x exchange) through(t testing.TB, engine *policy.Engine) received {
	t.Helper()
	ctx := context.Background()
	asked := engine.Check(ctx, x.request)
	if !asked.Allowed() {
		t.Fatalf("the request is refused: %+v", asked.Findings)
	}
	response := engine.Resume(asked.Ticket)
	reading, release := response.Headers(ctx, policy.Head{Status: x.status, Header: x.header, HasBody: x.body != ""})
	var out strings.Builder
	out.Write(release.Body)
	if reading == policy.Pass {
		out.WriteString(x.body)
	}
	for rest := x.body; rest != "" && (reading == policy.ReadWhole || reading == policy.ReadStream); {
		size := len(rest)
		if x.cuts != nil {
			size = min(size, 1+x.cuts.IntN(1<<x.cuts.IntN(10)))
		}
		release = response.Feed(ctx, []byte(rest[:size]), size == len(rest))
		out.Write(release.Body)
		rest = rest[size:]
	}
	if release.Status == 0 {
		release.Status = x.status
	}
	return received{release.Status, release.Header, out.String(), response.Decision()}
}

func sse(events ...string) string { return "data: " + strings.Join(events, "\n\ndata: ") + "\n\n" }

const (
	typeSSE  = "text/event-stream"
	typeJSON = "application/json"
)
