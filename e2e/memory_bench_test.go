package e2e_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// Each benchmark here fails if the peak is over the stated memory. One round is enough: -benchtime 1x.

// A longAPI writes a stream with one call. The first part leaves the call open, and the second ends it.
type longAPI struct {
	path string
	call func(size, delta int) (open, end []byte)
}

var (
	longChat      = longAPI{"/v1/chat/completions", longCall}
	longAnthropic = longAPI{"/v1/messages", longAnthropicCall}
	longResponses = longAPI{"/v1/responses", longResponsesCall}
)

func randomLetters(random *rand.Rand, count int) string {
	letters := make([]byte, count)
	for i := range letters {
		letters[i] = byte('a' + random.IntN(26))
	}
	return string(letters)
}

func argumentPieces(size, delta int) []string {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`{"q":"`}
	for range size / delta {
		pieces = append(pieces, randomLetters(random, delta))
	}
	return append(pieces, `"}`)
}

func appendTypedEvent(out []byte, kind, members string, values ...any) []byte {
	return fmt.Appendf(out, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(members, values...))
}

func longAnthropicCall(size, delta int) (open, end []byte) {
	open = appendTypedEvent(open, "message_start", `,"message":{"id":"msg_1","type":"message","role":"assistant","content":[]}`)
	open = appendTypedEvent(open, "content_block_start", `,"index":0,"content_block":{"type":"tool_use","id":"c","name":"get_weather","input":{}}`)
	for _, piece := range argumentPieces(size, delta) {
		open = appendTypedEvent(open, "content_block_delta", `,"index":0,"delta":{"type":"input_json_delta","partial_json":%q}`, piece)
	}
	end = appendTypedEvent(end, "content_block_stop", `,"index":0`)
	end = appendTypedEvent(end, "message_delta", `,"delta":{"stop_reason":"tool_use"}`)
	return open, appendTypedEvent(end, "message_stop", "")
}

// longResponsesCall has the random padding of each delta, which does not compress, and the arguments four times.
func longResponsesCall(size, delta int) (open, end []byte) {
	const id = "fc_68af4033e1c08196a7d3f1b2c4e5d6f708192a3b4c5d6e7f"
	const item = `{"id":"` + id + `","type":"function_call","call_id":"c","name":"get_weather","arguments":%q}`
	const place = `,"item_id":"` + id + `","output_index":0`
	random := rand.New(rand.NewPCG(3, 4))
	pieces := argumentPieces(size, delta)
	open = appendTypedEvent(open, "response.created", `,"response":{"id":"resp_1","object":"response","output":[]}`)
	open = appendTypedEvent(open, "response.output_item.added", `,"output_index":0,"item":`+item, "")
	for i, piece := range pieces {
		padding := randomLetters(random, random.IntN(16))
		open = appendTypedEvent(open, "response.function_call_arguments.delta", place+`,"sequence_number":%d,"delta":%q,"obfuscation":%q`, i+2, piece, padding)
	}
	arguments := strings.Join(pieces, "")
	end = appendTypedEvent(end, "response.function_call_arguments.done", place+`,"arguments":%q`, arguments)
	end = appendTypedEvent(end, "response.output_item.done", `,"output_index":0,"item":`+item, arguments)
	return open, appendTypedEvent(end, "response.completed", `,"response":{"id":"resp_1","object":"response","output":[`+item+`]}`, arguments)
}

func reportPeak(b *testing.B, peak int) {
	b.Helper()
	b.ReportMetric(float64(peak>>20), "peak-MiB")
	if peak > memoryBound {
		b.Errorf("the peak is %d MiB", peak>>20)
	}
}

// BenchmarkTwoHundredLongCalls fails unless all pass.
func BenchmarkTwoHundredLongCalls(b *testing.B) {
	const explain = "pack: {on_blocked_proposal: explain}\n" + burstPack
	for name, agents := range map[string]crowd{
		"shipped":   {},
		"buffered":  {edits: []harness.Edit{harness.Buffered}},
		"anthropic": {api: longAnthropic, pack: explain},
		"responses": {api: longResponses, pack: explain},
	} {
		agents.agents = 200
		agents.size = 200 << 10
		agents.delta = 20
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				requests, peak := agents.run(b)
				b.ReportMetric(float64(requests), "bystander-requests")
				reportPeak(b, peak)
			}
		})
	}
}

// largeAnswers answers each request by its query: with 8 MiB of JSON, with a call that never ends, or with nothing much.
func largeAnswers(b *testing.B, callWritten func()) *httptest.Server {
	b.Helper()
	whole := []byte(`{"choices":[{"message":{"content":"` + strings.Repeat("prose ", 8<<20/6) + `"}}]}`)
	openCall, _ := longCall(1<<20, 16<<10)
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.RawQuery {
		case "whole":
			_, _ = w.Write(whole)
		case "call":
			w.Header().Set("Content-Type", "text/event-stream")
			_, _ = w.Write(openCall)
			_ = http.NewResponseController(w).Flush()
			callWritten()
			<-r.Context().Done()
		default:
			_, _ = io.WriteString(w, "{}")
		}
	}))
	b.Cleanup(upstream.Close)
	return upstream
}

func startBurstGate(b *testing.B, upstream *httptest.Server) (toolgate *harness.Toolgate, url string) {
	b.Helper()
	toolgate = harness.StartToolgate(b, harness.Serve{Pack: harness.WritePack(b, burstPack), Flags: []string{"--http", "127.0.0.1:0"}})
	envoy := harness.StartEnvoy(b, toolgate.GRPC, upstream.Listener.Addr().String(), patientEnvoy()...)
	return toolgate, envoy.URL() + longChat.path
}

// BenchmarkTwoHundredLargeAnswers fails unless all pass.
func BenchmarkTwoHundredLargeAnswers(b *testing.B) {
	for b.Loop() {
		toolgate, url := startBurstGate(b, largeAnswers(b, nil))
		if answers := burst(b, 200, url+"?whole", "identity", []byte(offer(declared))); answers["200 allow"] != 200 {
			b.Errorf("got %v", answers)
		}
		reportPeak(b, toolgate.PeakMemory())
	}
}

// BenchmarkEveryLimitFull holds more calls than fit, and then sends bursts of each other kind at once.
func BenchmarkEveryLimitFull(b *testing.B) {
	const calls, copies = 70, 60
	large := []byte(`{"messages":[{"content":"` + strings.Repeat("prose ", 8<<20/6) + `"}],"tools":[{"name":"get_weather"}]}`)
	for b.Loop() {
		var written sync.WaitGroup
		written.Add(calls)
		toolgate, url := startBurstGate(b, largeAnswers(b, written.Done))
		for range calls {
			response, err := http.Post(url+"?call", "application/json", strings.NewReader(offer(declared)))
			if err != nil {
				b.Fatal(err)
			}
			b.Cleanup(func() { _ = response.Body.Close() })
		}
		written.Wait()

		var bursts sync.WaitGroup
		send := func(kind, url, encoding string, body []byte) {
			answers := burst(b, copies, url, encoding, body)
			b.Logf("%s: %v", kind, answers)
			if answers["200 allow"]+answers["503 blockoverloaded"] != copies {
				b.Error("an answer was not explicit")
			}
		}
		bursts.Go(func() { send("requests", url, "identity", large) })
		bursts.Go(func() { send("compressed", url, "gzip", gzipOf(large)) })
		bursts.Go(func() {
			send("forward-auth", "http://"+toolgate.Address("http")+"/authz"+longChat.path, "identity", large)
		})
		bursts.Go(func() { send("answers", url+"?whole", "identity", []byte(offer(declared))) })
		bursts.Wait()
		reportPeak(b, toolgate.PeakMemory())
	}
}

func gzipOf(data []byte) []byte {
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(data) // a buffer takes every write
	_ = zipper.Close()
	return zipped.Bytes()
}
