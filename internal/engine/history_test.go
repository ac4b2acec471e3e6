package engine

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/testutil/postgrestest"
	"toolgate.example/toolgate/internal/testutil/valkeytest"
	"toolgate.example/toolgate/policy/decision"
)

func orFail(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func historyEngine(t *testing.T, policy string, options Options) *Engine {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pack.yaml")
	orFail(t, os.WriteFile(path, []byte("identity: {anonymous_state: true}\npolicy:\n  "+policy+"\n"), 0o600))
	packs, err := pack.Load(path)
	orFail(t, err)
	e, err := New(packs, options)
	orFail(t, err)
	return e
}

const statelessPolicy = "tool-validation: {declared_tools: [mail, read, drop], denied_tools: [drop]}"

func TestEachCallOfATurnCountsOnce(t *testing.T) {
	const held = "approval: {tools: {mail: {proposals: true, wait: 10ms}}}"
	const waits = "approval: {tools: {mail: {proposals: true, wait: 20s}}}"
	const budget = "tool-budget: {budgets: {mail: {max_calls: 1, per: 1h, proposals: true}}}"
	for _, test := range []struct{ policy, calls, want string }{
		{held, "mail read", "[{mail {1 0 1 0}} {read {1 0 0 0}}]"},
		{held, "read mail mail", "[{mail {2 0 2 0}} {read {1 0 0 0}}]"},
		{waits, "mail", "[{mail {1 0 1 0}}]"},
		{waits, "mail mail read", "[{mail {2 0 2 0}} {read {1 0 0 0}}]"},
		{budget, "read mail mail", "[{mail {2 1 0 0}} {read {1 0 0 0}}]"},
		{statelessPolicy, "read read read", "[{read {3 0 0 0}}]"},
		{statelessPolicy, "read drop", "[{drop {1 1 0 0}} {read {1 0 0 0}}]"},
	} {
		var e *Engine
		approve := func(id string) {
			if test.policy == waits {
				_, err := e.Approvals().AsOperator().Approve(t.Context(), id, "")
				orFail(t, err)
			}
		}
		e = historyEngine(t, test.policy, Options{History: HistoryOptions{IsAlwaysKept: true}, OnWait: approve})
		var blocks []string
		for i, name := range strings.Fields(test.calls) {
			blocks = append(blocks, fmt.Sprintf(`{"type":"tool_use","id":"t%d","name":%q,"input":{"n":%[1]d}}`, i, name))
		}
		asked := e.Check(t.Context(), &Request{Path: "/v1/messages", Body: []byte(`{"model":"m","max_tokens":9,"messages":[{"role":"user","content":"go"}],` +
			`"tools":[{"name":"mail","input_schema":{}},{"name":"read","input_schema":{}}]}`)})
		response := e.Respond(asked.Exchange)
		response.Headers(t.Context(), Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, HasBody: true})
		response.Feed(t.Context(), []byte(`{"type":"message","role":"assistant","content":[`+strings.Join(blocks, ",")+`]}`), true)
		overview, err := e.state.history().Overview(t.Context(), history.Period{Since: time.Now().Add(-time.Hour), Until: time.Now().Add(time.Hour)})
		orFail(t, err)
		if got := fmt.Sprint(overview.Tools); got != test.want {
			t.Errorf("%s: got %s, want %s", test.calls, got, test.want)
		}
		orFail(t, e.Close())
	}
}

func TestEitherIDOfADispatchOpensItsStory(t *testing.T) {
	var log history.Memory
	ids := []string{"WD62", "WD62.cDI.dw.x"}
	for _, id := range ids {
		var event audit.Event
		event.ID = id
		log.Add(event.Row(nil, ""))
	}
	for _, id := range ids {
		if rows, err := log.Story(t.Context(), id, nil); err != nil || len(rows) != 2 {
			t.Errorf("%s opens %d rows, %v", id, len(rows), err)
		}
	}
}

func TestAStatelessReplicaKeepsItsHistoryInPostgreSQL(t *testing.T) {
	e := historyEngine(t, statelessPolicy, Options{Store: postgrestest.Start(t).URL})
	defer e.Close()
	e.Check(t.Context(), &Request{Path: "/mcp", Body: []byte(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"drop"}}`)})
	if page, err := e.state.history().Page(t.Context(), history.Filter{}); err != nil || len(page.Rows) != 1 {
		t.Errorf("got %d rows, %v", len(page.Rows), err)
	}
}

func TestAnActionAndAGapOutliveTheirProcessInValkey(t *testing.T) {
	valkey, err := store.Open(t.Context(), valkeytest.Start(t).URL, time.Now)
	orFail(t, err)
	defer valkey.Close()
	postgres := postgrestest.Start(t)
	apart, err := store.OpenForHistory(t.Context(), postgres.URL, time.Now)
	orFail(t, err)
	defer apart.Close()
	start := func() *history.Writer {
		return history.NewSpoolingWriter(store.History(apart), store.Spool(valkey), history.Limits{}, time.Now)
	}

	postgres.Stop()
	first := start()
	orFail(t, store.RecordingTo(valkey, first).Update(t.Context(), "", func(tx store.Tx) error {
		tx.Record(history.Row{Time: time.Now(), Stage: decision.StageCall, Item: []byte(`"call"`)})
		tx.Record(history.Row{Time: time.Now(), Stage: decision.StageAdmin, Item: []byte(`"approval"`)})
		return nil
	}))
	first.Close()
	postgres.Restart()

	second := start()
	defer second.Close()
	third := start()
	defer third.Close()
	var page history.Page
	for deadline := time.Now().Add(20 * time.Second); len(page.Rows) < 2 && time.Now().Before(deadline); {
		page, err = second.Page(t.Context(), history.Filter{})
	}
	orFail(t, err)
	if len(page.Rows) != 2 || string(page.Rows[0].Item) != `"approval"` || !strings.Contains(string(page.Rows[1].Item), `"lost":1`) {
		t.Errorf("got %+v", page.Rows)
	}
}
