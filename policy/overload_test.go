package policy_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"toolgate.example/toolgate/policy"
)

func TestAShedCallMayHaveRunBefore(t *testing.T) {
	for _, way := range []string{overMCP, overREST, overDispatch} {
		a := agentFor(t, way, keyedSend)
		request := a.request(hello)
		request.Body = nil
		request.Delivery = policy.BodyShed
		a.check(request, "overloaded unknown")
	}
}

func TestWhatABodyBecomesNeedsRoomToo(t *testing.T) {
	zipped := func(a agent, arguments string) policy.Request {
		var body bytes.Buffer
		request := a.request(arguments)
		zipper := gzip.NewWriter(&body)
		if _, err := zipper.Write(request.Body); err != nil || zipper.Close() != nil {
			t.Fatal("gzip failed")
		}
		request.Body = body.Bytes()
		request.Header = http.Header{"Content-Encoding": {"gzip"}}
		return request
	}
	rows := `{"r":[` + strings.Repeat(`{"a":0},`, 5000) + `0]}`
	text := `{"t":"` + strings.Repeat("a", 300<<10) + `"}`
	synctest.Test(t, func(t *testing.T) {
		a := agentWith(t, policy.Options{MaxInFlight: 4 << 20}, "policy: {approval: {tools: {slow: {wait: 1m}}}}")
		ctx, hangUp := context.WithCancel(t.Context())
		go a.engine.Check(ctx, a.calling("slow").request(rows))
		time.Sleep(time.Second)
		a.check(zipped(a, hello), "allow")
		a.check(zipped(a, text), "overloaded")
		a.check(a.request(rows), "overloaded impossible")
		hangUp()
		a.check(zipped(a, text), "allow")
		a.check(a.request(rows), "allow")
	})
}
