package extproc

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	filterv3 "github.com/envoyproxy/go-control-plane/envoy/extensions/filters/http/ext_proc/v3"
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/structpb"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/stream"
)

// holder is a judge that holds every chunk for a minute.
type holder struct {
	reading  engine.Reading
	deadline time.Time
	aborted  bool
}

func (h *holder) Headers(context.Context, engine.Head) (engine.Reading, engine.Release) {
	return h.reading, engine.Release{}
}

func (h *holder) Feed(_ context.Context, chunk []byte, _ bool) engine.Release {
	if string(chunk) == "panic" {
		panic("a bug")
	}
	h.deadline = time.Now().Add(time.Minute)
	return engine.Release{}
}

func (h *holder) FeedSpooled(ctx context.Context, chunk []byte, last bool) stream.Spool {
	return stream.SpoolOf(h.Feed(ctx, chunk, last).Body)
}

func (h *holder) Overflow(int) bool                { return false }
func (h *holder) Size() int                        { return 0 }
func (h *holder) Idle() bool                       { return false }
func (h *holder) NextKeepAlive() (time.Time, bool) { return time.Time{}, false }

func (h *holder) Expire(context.Context) engine.Release {
	h.deadline = time.Time{}
	return engine.Release{Body: []byte("too late")}
}

func (h *holder) Shed(ctx context.Context) engine.Release { return h.Expire(ctx) }

func (h *holder) OnPush(func())                    {}
func (h *holder) OnWait(func(*stream.Spool) error) {}
func (h *holder) Flush() engine.Release            { return engine.Release{} }
func (h *holder) Deadline() (time.Time, bool)      { return h.deadline, !h.deadline.IsZero() }
func (h *holder) Abort(context.Context)            { h.aborted = true }

func eventsBegin(mode filterv3.ProcessingMode_BodySendMode) *procv3.ProcessingRequest {
	headers := &corev3.HeaderMap{Headers: []*corev3.HeaderValue{{Key: ":status", Value: "200"}, {Key: "content-type", Value: "text/event-stream"}}}
	return &procv3.ProcessingRequest{
		Request:        &procv3.ProcessingRequest_ResponseHeaders{ResponseHeaders: &procv3.HttpHeaders{Headers: headers}},
		ProtocolConfig: &procv3.ProtocolConfiguration{ResponseBodyMode: mode},
	}
}

func chunkOf(text string) *procv3.ProcessingRequest {
	return &procv3.ProcessingRequest{Request: &procv3.ProcessingRequest_ResponseBody{ResponseBody: &procv3.HttpBody{Body: []byte(text)}}}
}

// proxy sends its messages, stalls for an hour, and ends the stream.
type proxy struct {
	grpc.ServerStream
	pause    time.Duration // before each message
	messages []*procv3.ProcessingRequest
	replies  chan *procv3.ProcessingResponse
}

func (p *proxy) Context() context.Context { return context.Background() }

func (p *proxy) Send(reply *procv3.ProcessingResponse) error {
	p.replies <- reply
	return nil
}

func (p *proxy) Recv() (*procv3.ProcessingRequest, error) {
	if len(p.messages) == 0 {
		time.Sleep(time.Hour)
		return nil, io.EOF
	}
	time.Sleep(p.pause)
	next := p.messages[0]
	p.messages = p.messages[1:]
	return next, nil
}

func TestAnUnfinishedStreamNeverClosesCleanly(t *testing.T) {
	for name, c := range map[string]struct {
		mode    filterv3.ProcessingMode_BodySendMode
		reading engine.Reading
		chunk   string
		lasts   time.Duration
		sent    string
	}{
		"panic":              {streamed, engine.ReadStream, "panic", 0, ""},
		"stall":              {streamed, engine.ReadStream, "call", time.Minute + lastChunkWait, ""},
		"stall, duplex":      {duplex, engine.ReadStream, "call", time.Hour, "too late"},
		"stall, whole":       {streamed, engine.ReadWhole, "call", time.Minute, ""},
		"panic, whole":       {buffered, engine.ReadWhole, "panic", 0, ""},
		"panic, full duplex": {duplex, engine.ReadWhole, "panic", 0, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			held := &holder{reading: c.reading}
			envoy := &proxy{replies: make(chan *procv3.ProcessingResponse, 4), messages: []*procv3.ProcessingRequest{
				eventsBegin(c.mode), chunkOf(c.chunk),
			}}
			start := time.Now()
			err := newServer(httpbody.NewResponseLimits(httpbody.NewLimiter(1<<20), httpbody.NewLimiter(1<<20)), func(string) judge { return held }).Process(envoy)
			lasted := time.Since(start)
			sent := ""
			time.Sleep(2 * time.Hour)
			for len(envoy.replies) > 0 {
				sent += string((<-envoy.replies).GetResponseBody().GetResponse().GetBodyMutation().GetStreamedResponse().GetBody())
			}
			if err == nil || lasted != c.lasts || sent != c.sent || (c.mode == streamed && !held.aborted) {
				t.Errorf("%s: ended with %v after %v, sent %q, aborted: %v", name, err, lasted, sent, held.aborted)
			}
		})
	}
}

func proposalPacks(t *testing.T) []*pack.Pack {
	t.Helper()
	loaded := filepath.Join(t.TempDir(), "pack.yaml")
	if err := os.WriteFile(loaded, []byte("policy: {tool-validation: {declared_tools: [a], enforce_at: proposal}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	packs, err := pack.Load(loaded)
	if err != nil {
		t.Fatal(err)
	}
	return packs
}

func TestAHoldThatEndsWhileChunksComeGetsAnErrorEvent(t *testing.T) {
	packs := proposalPacks(t)
	synctest.Test(t, func(t *testing.T) {
		gate, err := engine.New(packs, engine.Options{MaxHold: time.Minute})
		if err != nil {
			t.Fatal(err)
		}
		defer gate.Close()
		answer := gate.Check(t.Context(), &engine.Request{Method: "POST", Path: "/v1/chat/completions", Body: []byte(`{"tools":[{"name":"a"}]}`)})
		ticket := answer.Exchange.Ticket()
		piece := chunkOf(`data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"held"}}]}}]}` + "\n\n")
		ping := chunkOf(": ping\n\n")
		envoy := &proxy{
			pause: 25 * time.Second, replies: make(chan *procv3.ProcessingResponse, 5),
			messages: []*procv3.ProcessingRequest{eventsBegin(buffered), piece, ping, ping, ping},
		}
		_ = newServer(gate.ResponseLimits(), func(string) judge { return gate.Resume(ticket) }).Process(envoy)
		time.Sleep(2 * time.Hour)
		var sent string
		for len(envoy.replies) > 0 {
			sent += string((<-envoy.replies).GetResponseBody().GetResponse().GetBodyMutation().GetBody())
		}
		if !strings.Contains(sent, "unreadable_response") || strings.Contains(sent, `"held"`) {
			t.Errorf("sent %q", sent)
		}
	})
}

// The details are as Envoy 1.40 words them.
func TestUnreached(t *testing.T) {
	const reset = "upstream_reset_before_response_started"
	for details, want := range map[string]bool{
		reset + "{remote_connection_failure|delayed_connect_error:_Connection_refused}": true,
		reset + "{connection_termination}":                                              false,
		"no_healthy_upstream":                                                           true,
		"response_timeout":                                                              false,
		"via_upstream":                                                                  false,
	} {
		for attempts, want := range map[float64]bool{1: want, 2: false} {
			attributes := &structpb.Struct{Fields: map[string]*structpb.Value{
				"response.code_details": structpb.NewStringValue(details), "upstream.request_attempt_count": structpb.NewNumberValue(attempts),
			}}
			if unreached(&procv3.ProcessingRequest{Attributes: map[string]*structpb.Struct{"envoy.filters.http.ext_proc": attributes}}) != want {
				t.Errorf("%s, attempt %v: want %v", details, attempts, want)
			}
		}
	}
}

func TestOnlyTheUpstreamsOwn503SpeaksForTheHandler(t *testing.T) {
	for details, want := range map[string]bool{"via_upstream": false, "response_timeout": true, "": true} {
		head := headOf(&procv3.ProcessingRequest{
			Attributes: map[string]*structpb.Struct{"envoy.filters.http.ext_proc": {Fields: map[string]*structpb.Value{codeDetails: structpb.NewStringValue(details)}}},
			Request: &procv3.ProcessingRequest_ResponseHeaders{ResponseHeaders: &procv3.HttpHeaders{
				Headers: &corev3.HeaderMap{Headers: []*corev3.HeaderValue{{Key: ":status", Value: "503"}}},
			}},
		})
		if head.BrokenOff != want {
			t.Errorf("%q: got %v", details, head.BrokenOff)
		}
	}
}

func TestAHoldCountsAsInFlightUntilItsStreamEnds(t *testing.T) {
	packs := proposalPacks(t)
	synctest.Test(t, func(t *testing.T) {
		gate, err := engine.New(packs, engine.Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer gate.Close()
		answer := gate.Check(t.Context(), &engine.Request{Method: "POST", Path: "/v1/chat/completions", Body: []byte(`{"tools":[{"name":"a"}]}`)})
		arguments := strings.Repeat("a", 1<<20)
		piece := chunkOf(`data: {"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"function":{"arguments":"` + arguments + `"}}]}}]}` + "\n\n")
		envoy := &proxy{replies: make(chan *procv3.ProcessingResponse, 5), messages: []*procv3.ProcessingRequest{eventsBegin(buffered), piece}}
		server := newServer(gate.ResponseLimits(), func(string) judge { return gate.Resume(answer.Exchange.Ticket()) })
		go func() { _ = server.Process(envoy) }()
		synctest.Wait()
		held := gate.InFlight()
		time.Sleep(2 * time.Hour)
		if held < len(arguments) || gate.InFlight() != 0 {
			t.Errorf("%d bytes were in flight during the hold, and %d after it", held, gate.InFlight())
		}
	})
}
