package e2e_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

func startWithAdmin(t *testing.T) (gate limited, admin func(method, path, body string) harness.Response) {
	t.Helper()
	gate = startLimitedWith(t, harness.Serve{
		Pack: harness.WritePack(t, limitsPack), Flags: []string{"--admin", "127.0.0.1:0"}, Env: []string{"TOOLGATE_ADMIN_TOKEN=" + consoleToken},
	})
	client := harness.Client{Address: gate.Toolgate.Address("admin")}
	return gate, func(method, path, body string) harness.Response {
		return client.Send(t, request{Method: method, Path: path, Body: body, Header: http.Header{"Authorization": {"Bearer " + consoleToken}}})
	}
}

// timedOut returns the id of a call whose effect is unknown.
func (l limited) timedOut(t *testing.T, value string) string {
	t.Helper()
	call := l.call(t, "ticket", value)
	wantAnswer(t, call, "allow")
	id := call.Header.Get("X-Toolgate-Decision-Id")
	harness.WantMentions(t, l.Send(t, request{Path: "/v1/calls/" + id + "/result", Body: `{"error":"timeout"}`}).Body, `"unknown"`)
	return id
}

func TestLimitsOnUnknownEffectsAndTheirPages(t *testing.T) {
	t.Parallel()
	gate, admin := startWithAdmin(t)
	// Many at once, so that they share the store's writes to the disk.
	inBulk := func(from, to int, send func(t *testing.T, value string)) {
		const senders = 25
		var sending sync.WaitGroup
		for sender := range senders {
			sending.Go(func() {
				t.Run("sender", func(t *testing.T) {
					for n := from + sender; n < to; n += senders {
						send(t, strconv.Itoa(n))
					}
				})
			})
		}
		sending.Wait()
	}
	inBulk(0, 1000, func(t *testing.T, value string) { gate.timedOut(t, value) })
	inBulk(1000, 10_000, func(t *testing.T, value string) {
		wantAnswer(t, gate.call(t, "ticket", value), "budget_exceeded", "1000 ")
	})
	for query, want := range map[string]int{"": 100, "?limit=1000": 1000} {
		if got := strings.Count(admin(http.MethodGet, "/api/effects"+query, "").Body, `"state":"unknown"`); got != want {
			t.Errorf("%q gave %d items", query, got)
		}
	}
	wantStatus(t, admin(http.MethodGet, "/api/effects?limit=10000", ""), http.StatusBadRequest, "1 to 1000")
}

func TestLimitsOnAPersonsAnswer(t *testing.T) {
	t.Parallel()
	gate, admin := startWithAdmin(t)
	deny := "/api/approvals/" + gate.call(t, "transfer", "1").Header.Get("X-Toolgate-Approval-Id") + "/deny"
	reason := `{"reason":` + quotedText(1000) + `}`
	wantStatus(t, admin(http.MethodPost, deny, `{"reason":`+quotedText(10_000)+`}`), http.StatusBadRequest, "1000 bytes")
	wantStatus(t, admin(http.MethodPost, deny, reason+strings.Repeat(" ", 160<<10)), http.StatusRequestEntityTooLarge, "16384 bytes")
	wantStatus(t, admin(http.MethodPost, deny, reason+strings.Repeat(" ", 16<<10-len(reason))), http.StatusOK)
	wantAnswer(t, gate.call(t, "transfer", "1"), "approval_denied", strings.Repeat("a", 1000))

	resolve := "/api/effects/" + gate.timedOut(t, "1") + "/resolve"
	committed := func(size int) string { return `{"effect":"committed","result":` + quotedText(size-2) + `}` }
	head := fmt.Sprintf("POST %s HTTP/1.1\r\nHost: console.test\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", resolve, consoleToken, len(committed(10<<20)))
	// It answers without waiting for the rest.
	wantStatus(t, harness.Client{Address: gate.Toolgate.Address("admin")}.SendRaw(t, head+committed(10 << 20)[:1<<20+32<<10]), http.StatusRequestEntityTooLarge, "the body is over")
	wantStatus(t, admin(http.MethodPost, resolve, committed(1<<20+1)), http.StatusBadRequest, "1 MiB")
	wantStatus(t, admin(http.MethodPost, resolve, committed(1<<20)), http.StatusOK)
	wantAnswer(t, gate.call(t, "ticket", "1"), "replay", quotedText(1<<20-2))
}
