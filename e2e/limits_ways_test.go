package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func TestLimitsOfTheProxy(t *testing.T) {
	t.Parallel()
	const limit = 1 << 20
	upstream := harness.StartUpstream(t, nil)
	gate := startLimited(t, weatherPack, "--max-body", strconv.Itoa(limit), "--listen", "127.0.0.1:0", "--upstream", "http://"+upstream.Address)
	proxy := harness.Client{Address: gate.Toolgate.Address("proxy")}
	wantAnswer(t, proxy.Send(t, request{Body: offerOfSize(limit, declared)}), "allow")
	wantAnswer(t, proxy.Send(t, request{Body: offerOfSize(10*limit, declared), HTTP2: true, NoLength: true}), "too_large", "--max-body")

	packed := compressed("gzip", offerOfSize(10*limit, declared))
	wantAnswer(t, proxy.Send(t, packed), "too_large", "--max-body")

	// It answers without waiting for the end of the headers.
	head := "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nLong: " + strings.Repeat("a", 1<<20+16<<10)
	wantStatus(t, proxy.SendRaw(t, head), http.StatusRequestHeaderFieldsTooLarge)
}

// stdioCapped pipes a shell command into `toolgate stdio`, which has the caps of runCapped.
func stdioCapped(t *testing.T, client, server string) string {
	t.Helper()
	const pipeline = `sh -c "$1" | (ulimit -d 1048576; ulimit -t 60; exec "$3" stdio --pack "$4" -- sh -c "$2")`
	return harness.Command{
		Args: []string{"sh", "-c", pipeline, "sh", client, server, harness.Binary(t), harness.WritePack(t, limitsPack)},
		Env:  []string{"XDG_STATE_HOME=" + t.TempDir()},
	}.Run(t, 0)
}

func TestSlowLimitsOfStdio(t *testing.T) {
	needSlowLimits(t)
	const (
		call   = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":{"v":"@"}}}`
		result = `{"jsonrpc":"2.0","result":{"content":[{"type":"text","text":"@"}]},"id":1}`
	)
	writing := func(message string, size int) string {
		before, after, _ := strings.Cut(message, "@")
		return fmt.Sprintf(`printf %%s '%s'; head -c %d /dev/zero | tr '\0' a; echo '%s'`, before, size, after)
	}
	for name, c := range map[string]struct {
		call, result int
		mention      string
	}{
		"a call that fits":   {maxBody - 100, 1, `"text":"a"`},
		"a call":             {10 * maxBody, 1, "too_large"},
		"a result that fits": {1, maxBody - 100, `"text":"aaaa`},
		"a result":           {1, 10 * maxBody, "--max-body"},
	} {
		t.Run(name, func(t *testing.T) {
			server := `[ "$(head -n 1 | wc -c)" = 0 ] || { ` + writing(result, c.result) + "; }"
			harness.WantMentions(t, stdioCapped(t, writing(call, c.call), server), c.mention)
		})
	}

	// None of these is refused, so they must cost little each.
	for name, id := range map[string]string{"open requests": "&", "requests with one id": "1"} {
		t.Run(name, func(t *testing.T) {
			const requests = 50_000
			client := fmt.Sprintf(`seq %d | sed 's/.*/{"jsonrpc":"2.0","id":%s,"method":"ping"}/'`, requests, id)
			server := `sed -u 's/"method":"ping"/"result":{}/'`
			if id == "&" {
				server = fmt.Sprintf("head -n %d | tac | %s", requests, server)
			}
			if got := strings.Count(stdioCapped(t, client, server), `"result":{}`); got != requests {
				t.Errorf("%d answers", got)
			}
		})
	}
}

func TestSlowLimitOnAFoldersEntries(t *testing.T) {
	needSlowLimits(t)
	folder := filepath.Dir(harness.WritePack(t, weatherPack))
	for i := range 100_000 {
		nested := filepath.Join(folder, strconv.Itoa(i/1000))
		wantNoErrors(t, os.MkdirAll(nested, 0o700), os.WriteFile(filepath.Join(nested, strconv.Itoa(i)+".json"), []byte("{}"), 0o600))
	}
	harness.WantMentions(t, runCapped(t, 0, "validate", folder), "is valid")
}
