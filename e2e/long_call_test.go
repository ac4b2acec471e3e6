package e2e_test

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

// longCall is a Chat stream as OpenAI writes it, with random letters for its
// arguments. The first part leaves the call open, and the second ends it.
func longCall(size, delta int) (open, end []byte) {
	const event = `data: {"id":"chatcmpl-CQ3x0v9TtYh1Lw8sKd2mZp7aRb4Ne","object":"chat.completion.chunk","created":1760000000,` +
		`"model":"gpt-4.1-2025-04-14","service_tier":"default","system_fingerprint":"fp_0123456789",` +
		`"choices":[{"index":0,"delta":%s,"logprobs":null,"finish_reason":%s}]}` + "\n\n"
	const piece = `{"tool_calls":[{"index":0,"function":{"arguments":%q}}]}`
	const first = `{"tool_calls":[{"index":0,"id":"c","type":"function","function":{"name":"get_weather","arguments":"{\"q\":\""}}]}`
	random := rand.New(rand.NewPCG(1, 2))
	open = fmt.Appendf(nil, event, first, "null")
	letters := make([]byte, delta)
	for range size / delta {
		for i := range letters {
			letters[i] = byte('a' + random.IntN(26))
		}
		open = fmt.Appendf(open, event, fmt.Sprintf(piece, letters), "null")
	}
	open = fmt.Appendf(open, event, fmt.Sprintf(piece, `"}`), "null")
	return open, append(fmt.Appendf(nil, event, "{}", `"tool_calls"`), "data: [DONE]\n\n"...)
}

// digestOfEvents hashes a stream, less its keep-alives.
func digestOfEvents(body io.Reader) (digest []byte, lastLine string, err error) {
	hash := sha256.New()
	lines := bufio.NewReaderSize(body, 64<<10)
	var last []byte
	afterKeepAlive := false
	for {
		line, err := lines.ReadSlice('\n')
		isKeepAlive := bytes.HasPrefix(line, []byte(":")) || (len(line) < 32 && bytes.Contains(line, []byte("ping")))
		isBlank := len(line) <= 1
		endsKeepAlive := afterKeepAlive && isBlank
		if !isKeepAlive && !endsKeepAlive {
			hash.Write(line)
		}
		if !isBlank {
			last = append(last[:0], line...)
		}
		afterKeepAlive = isKeepAlive
		if errors.Is(err, io.EOF) {
			return hash.Sum(nil), string(last), nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, "", err
		}
	}
}

// A crowd is agents that each stream one call, and are all held at once.
type crowd struct {
	agents, size, delta int
	flags               []string
	api                 longAPI // Chat if it is zero
	pack                string  // proposalPack if it is empty
	edits               []harness.Edit
}

// run also has a bystander send large requests throughout. It returns how many, and toolgate's peak memory.
func (c crowd) run(t testing.TB) (requests, peak int) {
	t.Helper()
	if c.api.call == nil {
		c.api = longChat
	}
	open, end := c.api.call(c.size, c.delta)
	var written atomic.Int64
	allWritten := make(chan struct{})
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if r.URL.RawQuery == "bystander" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, "{}")
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = w.Write(open)
		_ = http.NewResponseController(w).Flush()
		if written.Add(1) == int64(c.agents) {
			close(allWritten)
		}
		select {
		case <-allWritten:
			_, _ = w.Write(end)
		case <-r.Context().Done():
		}
	}))
	defer upstream.Close()
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, cmp.Or(c.pack, proposalPack)), Flags: c.flags})
	url := harness.StartEnvoy(t, toolgate.GRPC, upstream.Listener.Addr().String(), c.edits...).URL() + c.api.path

	want := sha256.Sum256(append(open, end...))
	var agents sync.WaitGroup
	var finished atomic.Bool
	for range c.agents {
		agents.Go(func() { wantEvents(t, url, want[:]) })
	}
	go func() {
		agents.Wait()
		finished.Store(true)
	}()
	large := `{"messages":[{"content":"` + strings.Repeat("a", 200<<10) + `"}],"tools":[{"name":"get_weather"}]}`
	for !finished.Load() {
		if answers := burst(t, 1, url+"?bystander", "identity", []byte(large)); answers["200 allow"] != 1 {
			t.Errorf("the bystander got %v", answers)
		}
		requests++
		time.Sleep(50 * time.Millisecond)
	}
	return requests, toolgate.PeakMemory()
}

func wantEvents(t testing.TB, url string, want []byte) {
	response, err := http.DefaultClient.Post(url, "application/json", strings.NewReader(offer(declared)))
	if err != nil {
		t.Error(err)
		return
	}
	defer response.Body.Close()
	got, lastLine, err := digestOfEvents(response.Body)
	if !bytes.Equal(got, want) {
		t.Errorf("an agent got %s and other events, which end in %.300q (%v)", response.Status, lastLine, err)
	}
}

// The calls' events are four times the limit, and their arguments a quarter of it.
func TestManyLongCallsAtOnceStarveNobody(t *testing.T) {
	t.Parallel()
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		crowd{agents: 10, size: 200 << 10, delta: 20, flags: []string{"--max-in-flight", "8388608"}, edits: edits}.run(t)
	})
}

// Its events are more than Envoy's buffer limit, and than --max-body.
func TestOneCallInTinyDeltasPasses(t *testing.T) {
	t.Parallel()
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		crowd{agents: 1, size: 420 << 10, delta: 4, edits: edits}.run(t)
	})
}

func TestAClientGetsKeepAlivesWhileTheUpstreamIsSilent(t *testing.T) {
	t.Parallel()
	resume := make(chan struct{})
	gate := proposalGate(t, pausing(resume))
	stream := gate.Proxy.Open(t, askFor(declared))
	stream.Await(textDelta("Hello") + ":")
	wantNoLeak(t, stream.Body)
	close(resume)
	if body := wholeStream(t, stream).Body; !strings.HasSuffix(body, "\n"+openCall(declared)+closeCall) {
		t.Errorf("got %q", body)
	}
}
