package policy_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/policy"
)

// noise is letters that hardly compress.
func noise(seed uint64, size int) string {
	const letters = "abcefghijklmnqstuvwxyzABCEFGHIJKLMNQSTUVWXYZ0123456789"
	random := rand.New(rand.NewPCG(seed, 0))
	text := make([]byte, size)
	for i := range text {
		text[i] = letters[random.IntN(len(letters))]
	}
	return string(text)
}

// longCall is the events of a call that is left open, in envelopes as large as OpenAI's.
func longCall(size, delta int) []string {
	envelope := `{"id":"chatcmpl-` + noise(2, 29) + `","object":"chat.completion.chunk","created":1760000000,` +
		`"model":"gpt-4.1-2025-04-14","service_tier":"default","system_fingerprint":"fp_0123456789",`
	piece := func(id, name, arguments string) string {
		return sse(envelope + chatPiece(0, "0", id, name, arguments)[1:])
	}
	events := []string{piece("a", "sql", `{"text":"`)}
	for text := range slices.Chunk([]byte(noise(3, size)), delta) {
		events = append(events, piece("", "", string(text)))
	}
	return append(events, piece("", "", `"}`))
}

func withoutComments(body string) string {
	var kept strings.Builder
	for event := range strings.SplitAfterSeq(body, "\n\n") {
		for strings.HasPrefix(event, ":") {
			_, event, _ = strings.Cut(event, "\n")
		}
		if event != "\n" {
			kept.WriteString(event)
		}
	}
	return kept.String()
}

func TestACallInTinyDeltasIsBoundedByItsArguments(t *testing.T) {
	for name, c := range map[string]struct {
		maxBody, size int
		want          string
	}{
		"default limit":   {0, 420 << 10, "allow"},
		"under the limit": {64 << 10, 60 << 10, "allow"},
		"over the limit":  {64 << 10, 65 << 10, "unreadable_response"},
	} {
		t.Run(name, func(t *testing.T) {
			response := begun(t, engineWith(t, policy.Options{MaxBody: c.maxBody}, "pack.yaml", noDropping), typeSSE)
			events := append(longCall(c.size, 4), sse(chatEnd(0)))
			var got strings.Builder
			for _, event := range events {
				got.WriteString(fed(response, event))
			}
			expect(t, response.Decision(), c.want)
			passed := withoutComments(got.String()) == strings.Join(events, "")
			if passed != (c.want == "allow") {
				t.Errorf("%d bytes left", got.Len())
			}
		})
	}
}

func TestAHoldCostsAboutItsArguments(t *testing.T) {
	const size, holds = 200 << 10, 10
	events := longCall(size, 20)
	for _, pack := range []string{noDropping, "pack: {on_blocked_proposal: explain}" + noDropping} {
		engine := engineFor(t, pack)
		hold := func() *policy.Response {
			response := begun(t, engine, typeSSE)
			for _, event := range events {
				fed(response, event)
			}
			return response
		}
		responses := []*policy.Response{hold()} // the first also starts the compressor
		before := liveHeap()
		for range holds {
			responses = append(responses, hold())
		}
		// The arguments are kept once as text, and once in compressed events.
		if each := int(liveHeap()-before) / holds; each > 4*size {
			t.Errorf("a hold of %d bytes of arguments takes %d, under %.40q", size, each, pack)
		}
		runtime.KeepAlive(responses)
	}
}

func TestASlowCallPassesAndItsClientIsKeptWaiting(t *testing.T) {
	const tokenTime = time.Second / 50
	now := time.Now()
	response := begun(t, engineWith(t, policy.Options{Now: func() time.Time { return now }}, "pack.yaml", noDropping), typeSSE)
	events := append(longCall(64<<10, 4), sse(chatEnd(0)))
	var got strings.Builder
	var silence, longest time.Duration
	for _, event := range events {
		now = now.Add(tokenTime)
		silence += tokenTime
		longest = max(longest, silence)
		if released := fed(response, event); released != "" {
			got.WriteString(released)
			silence = 0
		}
	}
	expect(t, response.Decision(), "allow")
	if longest > 11*time.Second {
		t.Errorf("the client had no byte for %v", longest)
	}
	if withoutComments(got.String()) != strings.Join(events, "") {
		t.Error("the events have changed")
	}
}

func TestAHeldClientGetsPingsAndTheyDoNotProlongTheHold(t *testing.T) {
	const ping = "event: ping\ndata: {\"type\": \"ping\"}\n\n"
	now := time.Now()
	response := begun(t, engineWith(t, policy.Options{Now: func() time.Time { return now }}, "pack.yaml", noDropping), typeSSE)
	if got := fed(response, sse(blockStart(0, "sql", "{}"), blockPiece(0, `{"q":"secret`))+ping); got != "" {
		t.Errorf("%q left at once", got)
	}
	for range 9 {
		now = now.Add(31 * time.Second)
		if got := fed(response, ping); got != ping {
			t.Fatalf("a ping released %q", got)
		}
	}
	now = now.Add(31 * time.Second)
	if got := fed(response, ping); !strings.Contains(got, "unreadable_response") || strings.Contains(got, "secret") {
		t.Errorf("the hold ended with %q", got)
	}
}

func TestAnUnstreamedBodyMayTrickle(t *testing.T) {
	now := time.Now()
	engine := engineWith(t, policy.Options{Now: func() time.Time { return now }}, "pack.yaml", noDropping)
	response := engine.Resume(post(engine, offer("sql")).Ticket)
	response.Headers(t.Context(), policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {typeJSON}}, HasBody: true})
	for range 10 {
		now = now.Add(time.Minute)
		fed(response, "\n")
	}
	body := chatWhole("sql", "{}")
	if got := response.Feed(t.Context(), []byte(body), true); string(got.Body) != strings.Repeat("\n", 10)+body {
		t.Errorf("got %q", got.Body)
	}
}

func TestAMisusedResponseIsABlock(t *testing.T) {
	engine := engineFor(t, noDropping)
	ctx := t.Context()
	head := policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {typeSSE}}, HasBody: true}
	call := []byte(sse(chatWhole("sql", `{"q":"secret"}`)))
	for name, misuse := range map[string]func(*policy.Response) policy.Release{
		"Feed first":   func(r *policy.Response) policy.Release { return r.Feed(ctx, call, true) },
		"Expire first": func(r *policy.Response) policy.Release { return r.Expire(ctx) },
		"Headers twice": func(r *policy.Response) policy.Release {
			r.Headers(ctx, head)
			_, release := r.Headers(ctx, head)
			return release
		},
		"Headers after Abort": func(r *policy.Response) policy.Release {
			r.Abort(ctx)
			_, release := r.Headers(ctx, head)
			return release
		},
		"no status": func(r *policy.Response) policy.Release {
			_, release := r.Headers(ctx, policy.Head{HasBody: true})
			return release
		},
	} {
		t.Run(name, func(t *testing.T) {
			response := engine.Resume(post(engine, streamRequest).Ticket)
			release := misuse(response)
			d := response.Decision()
			if d.Allowed() || release.Status < http.StatusBadRequest || !strings.Contains(string(release.Body), string(d.Code)) {
				t.Errorf("got %d %q, and the verdict %s", release.Status, release.Body, d.Verdict)
			}
			if reading, _ := response.Headers(ctx, head); reading != policy.Refuse {
				t.Errorf("the reading is then %d", reading)
			}
			if later := response.Feed(ctx, call, true); len(later.Body) > 0 {
				t.Errorf("%q left afterwards", later.Body)
			}
		})
	}
}

func TestAResponseIsNotReadOnceItsContextHasEnded(t *testing.T) {
	engine := engineFor(t, noDropping)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for contentType, body := range map[string]string{typeJSON: chatWhole("sql", "{}"), typeSSE: sse(chatWhole("sql", "{}"))} {
		response := engine.Resume(post(engine, offer("sql")).Ticket)
		response.Headers(t.Context(), policy.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {contentType}}, HasBody: true})
		release := response.Feed(ended, []byte(body), true)
		d := response.Decision()
		expect(t, d, "unreadable_response")
		if len(d.Calls) > 0 || strings.Contains(string(release.Body), "tool_calls") {
			t.Errorf("%s: read %d calls, and released %q", contentType, len(d.Calls), release.Body)
		}
	}
}
