package e2e_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// turnSize is how many requests or events one proxy gets before the other has its turn.
const turnSize = 400

// besideBare gives both proxies the same load in turns, so that other load falls on
// them alike. It takes the CPU of the whole processes, so give it thousands, as with -benchtime 12000x.
func besideBare(b *testing.B, upstream http.HandlerFunc, turn func(proxy harness.Client)) {
	server := httptest.NewServer(upstream)
	defer server.Close()
	binary := filepath.Join(b.TempDir(), "bareproxy")
	command{Args: []string{"go", "build", "-o", binary, "./bareproxy"}}.Run(b, 0)
	bare := command{Args: []string{binary, server.URL}, Env: []string{"GOGC=400"}}.Start(b) // as serve sets it
	bareProxy := listenerOf(bare, "proxy")
	toolgate, proxy := serveProxy(b, harness.WritePack(b, proposalPack), nil, "--upstream", server.URL)

	turns := (b.N + turnSize - 1) / turnSize
	for range turns {
		turn(bareProxy)
		turn(proxy)
	}
	bare.Kill()
	toolgate.Kill()
	b.ReportMetric(float64(bare.CPU().Microseconds())/float64(turns*turnSize), "bare-µs/op")
	b.ReportMetric(float64(toolgate.CPU().Microseconds())/float64(turns*turnSize), "toolgate-µs/op")
	b.ReportMetric(float64(toolgate.CPU())/float64(bare.CPU()), "ratio")
	b.ReportMetric(0, "ns/op")
}

func BenchmarkProxyRequest(b *testing.B) {
	const inFlight = 16
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: inFlight}}
	answer := wholeCall(declared)
	upstream := func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, answer)
	}
	send := func(url, body string) error {
		response, err := client.Post(url+"/v1/chat/completions", "application/json", strings.NewReader(body))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if got, _ := io.ReadAll(response.Body); string(got) != answer {
			return fmt.Errorf("the answer is %s: %s", response.Status, got)
		}
		return nil
	}
	for _, size := range []int{1 << 10, 64 << 10} {
		body := offerOfSize(size, declared)
		b.Run(fmt.Sprintf("%dKiB", size>>10), func(b *testing.B) {
			besideBare(b, upstream, func(proxy harness.Client) {
				var senders sync.WaitGroup
				for range inFlight {
					senders.Go(func() {
						for range turnSize / inFlight {
							if err := send(proxy.URL(), body); err != nil {
								b.Error(err)
							}
						}
					})
				}
				senders.Wait()
			})
		})
	}
}

func BenchmarkProxyEvent(b *testing.B) {
	received := make(chan struct{})
	inTurn := inLockstep(received)
	upstream := func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		inTurn(w, r)
	}
	besideBare(b, upstream, func(proxy harness.Client) {
		readTokens(b, &harness.Gate{Proxy: &harness.Proxy{Client: proxy}}, turnSize, received)
	})
}
