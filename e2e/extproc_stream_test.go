package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func deltaEvent(delta, finish string) string {
	return `data: {"object":"chat.completion.chunk","choices":[{"index":0,"delta":` + delta + `,"finish_reason":` + finish + "}]}\n\n"
}

func textDelta(text string) string { return deltaEvent(fmt.Sprintf(`{"content":%q}`, text), "null") }

// openCall is a call that may have more arguments to come, and so is held.
func openCall(tool string) string {
	const call = `{"tool_calls":[{"index":0,"id":"c","type":"function","function":{"name":%q,"arguments":"{\"q\":\"%s\"}"}}]}`
	return deltaEvent(fmt.Sprintf(call, tool, heldArgument), "null")
}

var closeCall = deltaEvent("{}", `"tool_calls"`) + "data: [DONE]\n\n"

func flushEvents(w http.ResponseWriter, events ...string) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, text := range events {
		_, _ = io.WriteString(w, text)
		_ = http.NewResponseController(w).Flush()
	}
}

// pausing sends text and the start of a call as one chunk, and the rest when told.
func pausing(resume <-chan struct{}) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		flushEvents(w, textDelta("Hello")+openCall(askedTool(r)))
		select {
		case <-resume:
			flushEvents(w, closeCall)
		case <-r.Context().Done():
		}
	}
}

// inEachStreamingMode adds an Envoy that streams every body and takes no override.
func inEachStreamingMode(t *testing.T, test func(*testing.T, ...harness.Edit)) {
	t.Helper()
	harness.InEachMode(t, test)
	t.Run("always streamed", func(t *testing.T) { test(t, staticStreamed...) })
}

func wholeStream(t *testing.T, stream *harness.Stream) harness.Response {
	t.Helper()
	if err := stream.Rest(); err != nil {
		t.Fatalf("%v, after: %.300s", err, stream.Body)
	}
	return stream.Response
}

// wantCutOff also accepts the 503 that Envoy sends if it has not yet let the headers go.
func wantCutOff(t *testing.T, stream *harness.Stream) {
	t.Helper()
	if stream.Rest() == nil && stream.Status != http.StatusServiceUnavailable {
		t.Errorf("the response ended normally: %+v", stream.Response)
	}
	wantNoLeak(t, stream.Body)
}

func TestTextFlowsWhileTheCallIsHeld(t *testing.T) {
	t.Parallel()
	inEachStreamingMode(t, func(t *testing.T, edits ...harness.Edit) {
		resume := make(chan struct{})
		gate := proposalGate(t, pausing(resume), edits...)
		turn := func(sent request) harness.Response {
			stream := gate.Proxy.Open(t, sent)
			stream.Await(textDelta("Hello"))
			resume <- struct{}{}
			return wholeStream(t, stream)
		}
		wantBody(t, turn(askFor(declared)), http.StatusOK, textDelta("Hello")+openCall(declared)+closeCall)
		blocked := turn(askFor(undeclared))
		wantNoLeak(t, blocked.Body)
		harness.WantMentions(t, blocked.Body, "undeclared_tool", decisionID(blocked))

		unread := askFor(undeclared)
		unread.Path = "/open"
		wantBody(t, turn(unread), http.StatusOK, textDelta("Hello")+openCall(undeclared)+closeCall)
	})
}

func TestKillingToolgateLeaksNothingHeld(t *testing.T) {
	t.Parallel()
	inEachStreamingMode(t, func(t *testing.T, edits ...harness.Edit) {
		gate := proposalGate(t, pausing(nil), edits...)
		stream := gate.Proxy.Open(t, askFor(undeclared))
		stream.Await(textDelta("Hello"))
		gate.Toolgate.Kill()
		wantCutOff(t, stream)
	})
}

func TestShutdownStillJudgesAnOpenStream(t *testing.T) {
	t.Parallel()
	resume := make(chan struct{})
	gate := proposalGate(t, pausing(resume))
	stream := gate.Proxy.Open(t, askFor(undeclared))
	stream.Await(textDelta("Hello"))
	gate.Toolgate.Terminate()
	harness.Eventually(t, "toolgate to stop taking checks", func() bool {
		return gate.Proxy.Send(t, request{Body: "{"}).Status == http.StatusServiceUnavailable
	})
	close(resume)
	blocked := wholeStream(t, stream)
	wantNoLeak(t, blocked.Body)
	harness.WantMentions(t, blocked.Body, "undeclared_tool")
}

func TestShapesOfAStream(t *testing.T) {
	t.Parallel()
	long := strings.Repeat(textDelta(strings.Repeat("a", 1000)), 8<<10)
	shapes := map[string]func(tool string) []string{
		// The call is never closed, so only the empty last chunk can release it.
		"unclosed":  func(tool string) []string { return []string{textDelta("Hello"), openCall(tool)} },
		"bytewise":  func(tool string) []string { return strings.Split(textDelta("Hello")+openCall(tool)+closeCall, "") },
		"one-chunk": func(tool string) []string { return []string{textDelta("Hello") + openCall(tool) + closeCall} },
		"slow":      func(tool string) []string { return []string{long, openCall(tool), closeCall} },
	}
	inEachStreamingMode(t, func(t *testing.T, edits ...harness.Edit) {
		written := make(chan struct{}, 1)
		gate := proposalGate(t, func(w http.ResponseWriter, r *http.Request) {
			chunks := shapes[r.URL.RawQuery](askedTool(r))
			if len(chunks) == 1 {
				w.Header().Set("Content-Length", fmt.Sprint(len(chunks[0])))
			}
			flushEvents(w, chunks...)
			written <- struct{}{}
		}, edits...)
		for name, shape := range shapes {
			t.Run(name, func(t *testing.T) {
				// The client reads nothing until the upstream has written everything.
				send := func(tool string) harness.Response {
					sent := askFor(tool)
					sent.Path = "/v1/chat/completions?" + name
					stream := gate.Proxy.Open(t, sent)
					<-written
					return wholeStream(t, stream)
				}
				wantBody(t, send(declared), http.StatusOK, strings.Join(shape(declared), ""))
				blocked := send(undeclared)
				wantNoLeak(t, blocked.Body)
				harness.WantMentions(t, blocked.Body[max(0, len(blocked.Body)-1000):], "undeclared_tool")
			})
		}
	})
}

func TestTrailers(t *testing.T) {
	t.Parallel()
	http2Upstream := harness.Edit{Pattern: `(?m)^( *)connect_timeout: 5s$`, With: "${0}\n${1}typed_extension_protocol_options: *grpc"}
	upstream := func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.RawQuery {
		case "whole":
			answerWhole(w, r)
		case "closed":
			flushEvents(w, textDelta("Hello"), openCall(askedTool(r)), closeCall)
		default:
			flushEvents(w, textDelta("Hello"), openCall(askedTool(r)))
		}
		w.Header().Set(http.TrailerPrefix+"Usage", "7")
	}
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		gate := proposalGate(t, upstream, append(edits, http2Upstream)...)
		open := func(shape, tool string) *harness.Stream {
			sent := askFor(tool)
			sent.Path = "/v1/chat/completions?" + shape
			sent.HTTP2 = true
			return gate.Proxy.Open(t, sent)
		}
		bodies := map[string]string{"whole": wholeCall(declared), "closed": textDelta("Hello") + openCall(declared) + closeCall}
		if duplex := len(edits) == 0; duplex {
			bodies["unclosed"] = textDelta("Hello") + openCall(declared)
		} else { // STREAMED has no chunk left to carry what is held.
			wantCutOff(t, open("unclosed", declared))
			wantCutOff(t, open("unclosed", undeclared))
		}
		for shape, body := range bodies {
			allowed := open(shape, declared)
			wantBody(t, wholeStream(t, allowed), http.StatusOK, body)
			if allowed.Trailer.Get("Usage") != "7" {
				t.Errorf("%s: the trailers are %v", shape, allowed.Trailer)
			}
			blocked := wholeStream(t, open(shape, undeclared))
			wantNoLeak(t, blocked.Body)
			harness.WantMentions(t, blocked.Body, "undeclared_tool")
		}
	})
}
