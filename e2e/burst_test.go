package e2e_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// memoryBound is what docs/performance.md states for the default --max-in-flight.
const memoryBound = 400 << 20

const burstPack = `policy: {tool-validation: {declared_tools: [get_weather], enforce_at: proposal}}`

// patientEnvoy has longer timeouts, since its one worker is itself busy for seconds with so many bytes.
func patientEnvoy() []harness.Edit {
	edits := []harness.Edit{{Pattern: `(?m)^( +timeout:) 10s`, With: "${1} 100s"}}
	for _, cluster := range []string{"toolgate", "toolgate_responses", "upstream"} {
		edits = append(edits, harness.Edit{Pattern: `(?s)(- name: ` + cluster + `\n +type.*?connect_timeout:) \S+`, With: "${1} 100s"})
	}
	return edits
}

// burst sends copies of a request at once, and counts the answers by status and code.
func burst(t testing.TB, copies int, url, encoding string, body []byte) map[string]int {
	var mu sync.Mutex
	var senders sync.WaitGroup
	answers := map[string]int{}
	for range copies {
		senders.Go(func() {
			request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, bytes.NewReader(body))
			request.Header.Set("Content-Encoding", encoding)
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				t.Error(err)
				return
			}
			defer response.Body.Close()
			_, _ = io.Copy(io.Discard, response.Body)
			mu.Lock()
			defer mu.Unlock()
			answers[fmt.Sprintf("%d %s%s", response.StatusCode, response.Header.Get("X-Toolgate-Verdict"), response.Header.Get("X-Toolgate-Code"))]++
		})
	}
	senders.Wait()
	return answers
}

func TestABurstOfLargeBodiesStaysWithinTheBound(t *testing.T) {
	const copies = 200
	prose := strings.Repeat("prose ", 8<<20/6)
	large := []byte(`{"messages":[{"content":"` + prose + `"}],"tools":[{"name":"get_weather"}]}`)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write(large); err != nil || zipper.Close() != nil {
		t.Fatal("gzip failed")
	}
	for _, c := range []struct {
		name, path, encoding, answer string
		body                         []byte
	}{
		{"ext_authz", "", "identity", "{}", large},
		{"compressed", "", "gzip", "{}", zipped.Bytes()},
		{"forward-auth", "/authz", "identity", "", large},
		{"decoded arguments", "", "identity", "{}", []byte(`{"name":"get_weather","arguments":[` + strings.Repeat(`{"a":0},`, 20000) + `0]}`)},
		{"responses", "", "identity", `{"choices":[{"message":{"content":"` + prose + `"}}]}`, []byte(`{"tools":[{"name":"get_weather"}]}`)},
	} {
		t.Run(c.name, func(t *testing.T) {
			upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, c.answer)
			}))
			defer upstream.Close()
			gate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, burstPack), Flags: []string{"--http", "127.0.0.1:0"}})
			address := gate.Address("http")
			if c.path == "" {
				address = harness.StartEnvoy(t, gate.GRPC, upstream.Listener.Addr().String(), patientEnvoy()...).Address
			}
			answers := burst(t, copies, "http://"+address+c.path+"/v1/chat/completions", c.encoding, c.body)
			t.Logf("%v, with a peak of %d MiB", answers, gate.PeakMemory()>>20)
			if allowed := answers["200 allow"]; allowed == 0 || allowed+answers["503 blockoverloaded"] != copies || gate.PeakMemory() > memoryBound {
				t.Error("an answer was not explicit, or the peak is over the bound")
			}
		})
	}
}
