package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

// zstdFrame holds text as it is, and asks for a window of 2^power bytes and as many eighths again (RFC 8878, 3.1.1).
func zstdFrame(power, eighths byte, text string) request {
	block := len(text)<<3 | 1 // raw, and the last
	head := []byte{0x28, 0xb5, 0x2f, 0xfd, 0, (power-10)<<3 | eighths, byte(block & 0xff), byte(block >> 8 & 0xff), byte(block >> 16 & 0xff)}
	return request{Path: "/authz/v1/chat/completions", Header: http.Header{"Content-Encoding": {"zstd"}}, Body: string(head) + text}
}

func TestLimitOnAZstdWindow(t *testing.T) {
	t.Parallel()
	for maxBody, power := range map[string]byte{"4096": 23, "32MiB": 25} {
		t.Run(maxBody, func(t *testing.T) {
			gate := startLimited(t, weatherPack, "--max-body", maxBody)
			wantAnswer(t, gate.Send(t, zstdFrame(power, 0, offer(declared))), "allow")
			wantAnswer(t, gate.Send(t, zstdFrame(power+3, 2, offer(declared))), "too_large", "zstd window")
		})
	}
}

// TestShippedLimit sends the 32 MiB that fit.
func TestLimitOfEnvoyOnABody(t *testing.T) {
	t.Parallel()
	gate := weatherGate(t)
	text := strings.Repeat(" ", maxBody)
	pieces := []io.Reader{strings.NewReader(offer(declared))}
	for range 10 {
		pieces = append(pieces, strings.NewReader(text))
	}
	sent, err := http.NewRequestWithContext(t.Context(), http.MethodPost, gate.Proxy.URL()+"/v1/chat/completions", io.MultiReader(pieces...))
	if err != nil {
		t.Fatal(err)
	}
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true) // over HTTP/1.1 the write can fail before the answer is read
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport, Timeout: time.Minute}).Do(sent)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if peak := gate.Proxy.PeakMemory(); response.StatusCode != http.StatusRequestEntityTooLarge || peak > 8*maxBody {
		t.Errorf("got %d, with Envoy at %d MiB", response.StatusCode, peak>>20)
	}
	gate.WantNothingUpstream(t)
	judges(t, gate, plainOffer)
}

func TestLimitOnTheNamesOfVendorsTools(t *testing.T) {
	t.Parallel()
	harness.Program(t, "envoy")
	gate := startLimited(t, `policy: {tool-validation: {declared_tools: ["builtin:bash"], enforce_at: proposal}}`)
	envoy := harness.StartEnvoy(t, gate.GRPC, harness.StartUpstream(t, nil).Address)
	named := func(size int) request {
		return request{Path: "/v1/messages", Body: `{"messages":[],"tools":[{"type":"bash_20250124","name":` + quotedText(size) + `}]}`}
	}
	wantAnswer(t, envoy.Send(t, named(8100)), "allow")
	wantAnswer(t, envoy.Send(t, named(81_920)), "too_large", "too many names")
}

func TestLimitOnAStreamsCalls(t *testing.T) {
	t.Parallel()
	pack := harness.WritePack(t, limitsPack)
	for n, status := range map[int]int{4096: 0, 40_960: 1} {
		var stream strings.Builder
		for i := range n {
			fmt.Fprintf(&stream, `data: {"type":"content_block_start","index":%d,"content_block":{"type":"tool_use","id":"c%[1]d","name":"t","input":{}}}`+"\n\n"+
				`data: {"type":"content_block_stop","index":%[1]d}`+"\n\n", i)
		}
		dir := harness.WriteFiles(t, map[string]string{"request": `{"messages":[],"tools":[{"name":"t"}]}`, "response": stream.String()})
		said := runCapped(t, status, "check", "--pack", pack, dir+"/request", "--response", dir+"/response", "--response-type", "text/event-stream", "--json")
		harness.WantMentions(t, said, [...]string{`"allow"`, "too many calls"}[status])
	}
}
