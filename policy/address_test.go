package policy_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/testutil/valkeytest"
	"toolgate.example/toolgate/policy"
)

// otherAddresses returns a call as it is sent to each address but a.test/mcp.
func (a agent) otherAddresses(arguments string) []policy.Request {
	var requests []policy.Request
	for _, address := range [][2]string{
		{"a.test", "/MCP"}, {"a.test", "/v2/mcp"}, {"a", "/mcp"}, {"a.test.svc.cluster.local:8080", "/mcp"}, {"10.96.0.7", "/mcp"}, {"[fd00::7]:80", "/mcp"},
	} {
		request := a.request(arguments)
		request.Host = address[0]
		request.Path = address[1]
		requests = append(requests, request)
	}
	for _, way := range []string{overREST, overDispatch} {
		a.way = way
		requests = append(requests, a.request(arguments))
	}
	return requests
}

// elsewhere checks the answer at every other address.
func (a agent) elsewhere(arguments, want string) {
	a.t.Helper()
	for _, request := range a.otherAddresses(arguments) {
		d := a.check(request, want)
		told := d.Reply.Body + string(d.Result)
		if strings.Contains(told, "new key") || strings.Contains(told, validResult) {
			a.t.Errorf("%s%s is told %s", request.Host, request.Path, told)
		}
	}
}

func TestAKeyRunsOnceAtAllTheAddressesOfAPack(t *testing.T) {
	a := agentFor(t, overMCP, keyedWith("upstream_idempotent: true"))
	first := a.call(hello, "allow")
	a.elsewhere(hello, inFlight)
	a.elsewhere(helloAnew, inFlight)
	a.timeOut(first)
	a.elsewhere(hello, effectUnknown)
	a.elsewhere(helloAnew, effectUnknown)
	a.succeed(first, validResult)
	a.elsewhere(hello, "key_reused committed")
	a.elsewhere(goodbye, "key_reused committed")
	a.elsewhere(`{"key":"k1","urgent":true}`, "condition_failed committed")
	a.says(a.replayed(hello), validResult)

	a.succeed(a.call(numberedCall(1), "allow"), `{"other":1}`)
	a.elsewhere(numberedCall(1), "invalid_result committed")

	a.askForInput(a.call(numberedCall(2), "allow"))
	a.check(a.otherAddresses(numberedCall(2) + inputGiven)[0], inFlight)

	a.turnAway(a.call(numberedCall(3), "allow"))
	a.check(a.otherAddresses(numberedCall(3))[0], "allow")
	a.call(numberedCall(3), inFlight)
}

func TestArgumentsThatAreTheKeyRunOnceInAPack(t *testing.T) {
	a := agentFor(t, overMCP, `policy: {idempotency: {tools: {send: {ignore: [key], keep: 10m}}}}`)
	a.succeed(a.call(hello, "allow"), validResult)
	a.elsewhere(helloAnew, "key_reused committed")
}

func TestALateSuccessTakesItsKeyBackAtEveryAddress(t *testing.T) {
	silenceLog(t)
	a := agentFor(t, overMCP, keyedWith(""))
	first := a.call(hello, "allow")
	a.timeOut(first)
	a.resolve(first, "impossible", "")
	second := a.check(a.otherAddresses(hello)[0], "allow")
	a.succeed(first, validResult)
	a.turnAway(second)
	a.elsewhere(hello, "key_reused committed")
}

func TestADenialHoldsAtEveryAddress(t *testing.T) {
	silenceLog(t)
	a := agentFor(t, overMCP, approvalWith(""))
	id := a.call(hello, waitsForPerson).ApprovalID
	respelled := a.otherAddresses(hello)[0]
	respelledID := a.check(respelled, waitsForPerson).ApprovalID
	_, err := a.desk().Deny(t.Context(), id, "")
	check(t, err)
	a.elsewhere(hello, "approval_denied impossible")

	a.approve(respelledID) // a person's word for this very address
	a.check(respelled, "allow")
	a.check(respelled, "approval_denied impossible")
}

func TestWhatTheFirstReleaseStoredHoldsAtEveryAddress(t *testing.T) {
	onDurableStores(t, func(t *testing.T, address string, server storeServer) {
		restoreFormat1(t, address, server)
		for range 2 { // the second engine finds the store scanned
			app := lastingApplication(t, address)
			for _, c := range [][3]string{
				{"keyed", `{"key":"committed","text":"committed"}`, "key_reused committed"},
				{"keyed", `{"key":"malformed","text":"malformed"}`, "invalid_result committed"},
				{"keyed", `{"key":"unknown","text":"unknown"}`, effectUnknown},
				{"keyed", `{"key":"invented","text":"unknown"}`, effectUnknown},
				{"approved", `{"key":"denied","text":"denied"}`, "approval_denied impossible"},
				{"approved", `{"key":"approved","text":"approved"}`, waitsForPerson},
			} {
				request := policy.Request{Host: "a.test", Path: "/mcp", Caller: &policy.Caller{ID: app.caller}, Body: []byte(mcpCall(c[0], c[1]))}
				if got := gist(app.Check(t.Context(), request)); got != c[2] {
					t.Errorf("%v: got %s", c, got)
				}
			}
			check(t, app.Close())
		}
	})
}

func TestAMigratedFileIsScannedBeforeItsFirstCall(t *testing.T) {
	silenceLog(t)
	path := filepath.Join(t.TempDir(), "state.db")
	restoreFile(t, path)
	check(t, lastingApplication(t, path).Close())

	migrated, err := store.Open(t.Context(), path, time.Now)
	check(t, err)
	defer migrated.Close()
	groups := 0
	check(t, store.Scan(t.Context(), migrated, "addresses/", func(store.Item) { groups++ }))
	if groups == 0 {
		t.Error("the scan is left to the first call with a key")
	}
}

func TestStoredKeysAnswerWhereValkeyForbidsAScan(t *testing.T) {
	silenceLog(t)
	server := valkeytest.Start(t)
	restoreValkey(t, server)
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer client.Close()
	check(t, client.Do(t.Context(), "ACL", "SETUSER", "default", "-scan").Err())
	app := lastingApplication(t, server.URL)
	expectAnswer(t, app.ask("keyed", "committed"), "replay")
	expectAnswer(t, app.ask("keyed", "new"), "allow")
}
