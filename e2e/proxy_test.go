package e2e_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// serveProxy runs the built-in proxy, with no other listener unless a flag asks for one.
func serveProxy(t testing.TB, pack string, env []string, flags ...string) (*harness.Process, harness.Client) {
	t.Helper()
	args := append([]string{harness.Binary(t), "serve", "--pack", pack, "--listen", "127.0.0.1:0"}, flags...)
	process := command{Args: args, Env: env, Dir: t.TempDir()}.Start(t)
	return process, listenerOf(process, "proxy")
}

func listenerOf(process *harness.Process, name string) harness.Client {
	announcement := regexp.MustCompile(name + ` listening on (\S+)\n`)
	process.Await("its address", func() bool { return announcement.MatchString(process.Stderr()) })
	return harness.Client{Address: announcement.FindStringSubmatch(process.Stderr())[1]}
}

const (
	packOfHostA = "pack: {name: a}\nmatch: {hosts: [a.example]}\npolicy: {tool-validation: {declared_tools: [get_weather]}}"
	packOfHostB = "pack: {name: b}\nmatch: {hosts: [b.example]}\npolicy: {tool-validation: {declared_tools: [shell]}}"
)

func TestProxyRefusesBadSettings(t *testing.T) {
	t.Parallel()
	taken := harness.StartUpstream(t, nil).Address
	free := harness.ReservedAddress(t)
	upstream := " --upstream http://" + taken
	one := harness.WritePack(t, weatherPack)
	two := harness.WriteFiles(t, map[string]string{"a.yaml": packOfHostA, "b.yaml": packOfHostB})
	for flags, want := range map[string]string{
		one + " --listen 127.0.0.1:0 --upstream localhost":             "--upstream: it is not an http",
		one + " --listen " + taken + upstream:                          "address already in use; choose another address with --listen",
		one + " --listen 127.0.0.1:0":                                  "needs an --upstream",
		one + upstream:                                                 "add --listen",
		one + " --listen " + free + " --upstream http://" + free:       "the proxy's own address",
		one + " --listen 127.0.0.1:0 --allow-host http://a" + upstream: "is not a host",
		two + " --listen 127.0.0.1:0" + upstream:                       "differ by host",
	} {
		process := command{Args: append([]string{harness.Binary(t), "serve", "--pack"}, strings.Fields(flags)...), Dir: t.TempDir()}.Start(t)
		if status := process.Wait(); status != 2 {
			t.Errorf("%s: the status is %d", flags, status)
		}
		harness.WantMentions(t, process.Stderr(), want)
	}
}

func TestProxyIsWatchedAndReloaded(t *testing.T) {
	t.Parallel()
	packs := harness.WriteFiles(t, map[string]string{"a.yaml": proposalPack})
	upstream := harness.StartUpstream(t, http.HandlerFunc(answerWhole))
	process, proxy := serveProxy(t, packs, nil, "--upstream", "http://"+upstream.Address, "--http", "127.0.0.1:0", "--reload-interval", "20ms")
	wantBody(t, proxy.Send(t, askFor(declared)), http.StatusOK, wholeCall(declared))
	if foreign := proxy.Send(t, request{Host: "a.example", Body: offer(declared)}); foreign.Status != http.StatusForbidden {
		t.Errorf("a foreign host got %+v", foreign)
	}
	metrics := listenerOf(process, "http").Send(t, request{Method: http.MethodGet, Path: "/metrics"}).Body
	harness.WantMentions(t, metrics, `stage="offer",verdict="allow"} 1`, `stage="proposal",verdict="allow"} 1`, `code="host_not_allowed"`)
	if strings.Contains(process.Stderr(), "grpc listening") {
		t.Error("gRPC is on")
	}
	report := command{Args: []string{harness.Binary(t), "doctor", "--url", proxy.URL() + "/v1/chat/completions"}}.Run(t, 0)
	harness.WantMentions(t, report, "2097152 bytes", "sees responses")

	harness.Replace(t, filepath.Join(packs, "b.yaml"), packOfHostB)
	process.Says("differ by host", 1)
	wantBody(t, proxy.Send(t, askFor(declared)), http.StatusOK, wholeCall(declared))
}

func TestProxyDrains(t *testing.T) {
	t.Parallel()
	for name, http2 := range map[string]bool{"HTTP1": false, "HTTP2": true} {
		t.Run(name, func(t *testing.T) {
			resume := make(chan struct{})
			upstream := harness.StartUpstream(t, pausing(resume))
			turn := askFor(declared)
			turn.HTTP2 = http2

			process, proxy := serveProxy(t, harness.WritePack(t, proposalPack), nil, "--upstream", "http://"+upstream.Address, "--drain-timeout", "50ms")
			stream := proxy.Open(t, turn)
			stream.Await("Hello")
			if status := process.Stop(); status != 0 || stream.Rest() == nil {
				t.Errorf("past the timeout: status %d, and the stream must break", status)
			}

			process, proxy = serveProxy(t, harness.WritePack(t, proposalPack), nil, "--upstream", "http://"+upstream.Address, "--drain-timeout", "1h")
			stream = proxy.Open(t, turn)
			stream.Await("Hello")
			process.Terminate()
			harness.Eventually(t, "the port to close", func() bool {
				conn, err := net.Dial("tcp", proxy.Address)
				return err != nil || conn.Close() != nil
			})
			close(resume)
			stream.Await(heldArgument)
			if err := stream.Rest(); err != nil || process.Wait() != 0 {
				t.Errorf("within the timeout: %v", err)
			}
		})
	}
}

func TestProxyStaysWithinTheMemoryBound(t *testing.T) {
	const copies = 80
	prose := strings.Repeat("prose ", 8<<20/6)
	for name, c := range map[string]struct{ body, answer string }{
		"requests":  {offerAfter(prose, declared), "{}"},
		"responses": {offer(declared), `{"choices":[{"message":{"content":"` + prose + `"}}]}`},
	} {
		t.Run(name, func(t *testing.T) {
			upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", "application/json")
				_, _ = io.WriteString(w, c.answer)
			}))
			defer upstream.Close()
			process, proxy := serveProxy(t, harness.WritePack(t, burstPack), nil, "--upstream", upstream.URL)
			answers := burst(t, copies, proxy.URL()+"/v1/chat/completions", "identity", []byte(c.body))
			t.Logf("%v, with a peak of %d MiB", answers, process.PeakMemory()>>20)
			if allowed := answers["200 allow"]; allowed == 0 || allowed+answers["503 blockoverloaded"] != copies || process.PeakMemory() > memoryBound {
				t.Error("an answer was not explicit, or the peak is over the bound")
			}
		})
	}
}
