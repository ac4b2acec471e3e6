package policy_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"toolgate.example/toolgate/internal/testutil/postgrestest"
	"toolgate.example/toolgate/internal/testutil/valkeytest"
	"toolgate.example/toolgate/policy"
)

const (
	gatedBudget   = 5
	meteredBudget = 40
)

var durablePack = fmt.Sprintf(`
policy:
  tool-validation: {declared_tools: [keyed, approved, metered, gated, stateless]}
  tool-budget:
    budgets:
      metered: {max_calls: %d, per: 24h}
      gated: {max_calls: %d, per: 24h}
  approval:
    tools:
      approved: {expires: 1h}
      gated: {expires: 1h}
  idempotency:
    tools:
      keyed: {key: key, deadline: 1h}
      gated: {key: key, deadline: 1h}
`, meteredBudget, gatedBudget)

// A storeServer runs a store. Kill crashes it, and Restart waits until it is back.
type storeServer interface {
	Kill()
	Restart(settings ...string)
}

// onDurableStores gives no server with a file.
func onDurableStores(t *testing.T, test func(t *testing.T, address string, server storeServer)) {
	t.Run("file", func(t *testing.T) {
		t.Parallel()
		test(t, filepath.Join(t.TempDir(), "state.db"), nil)
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		server := postgrestest.Start(t)
		test(t, server.URL, server)
	})
	t.Run("valkey", func(t *testing.T) {
		t.Parallel()
		server := valkeytest.Start(t)
		test(t, server.URL, server)
	})
}

// An application runs its tools itself, and asks the engine before and after.
type application struct {
	*policy.Engine
	caller string
}

func applicationOn(t testing.TB, address string) application {
	t.Helper()
	engine := engineWith(t, policy.Options{Store: address}, "pack.yaml", durablePack)
	t.Cleanup(func() { engine.Close() })
	return application{engine, "agent"}
}

func (a application) request(body string) policy.Request {
	return policy.Request{Via: policy.ViaDispatch, Caller: &policy.Caller{ID: a.caller}, Body: []byte(body)}
}

func (a application) ask(tool, key string) policy.Decision {
	return a.Check(context.Background(), a.request(fmt.Sprintf(`{"name":%q,"arguments":{"key":%q,"text":%[2]q}}`, tool, key)))
}

func (a application) tell(id, body string) policy.Decision {
	return a.Report(context.Background(), id, a.request(body))
}

// resultOfRun tells the result of one run from that of any other.
func resultOfRun(id string) string { return fmt.Sprintf(`{"run":%q}`, id) }

func (a application) succeed(id string) policy.Decision {
	return a.tell(id, `{"result":`+resultOfRun(id)+`}`)
}

// answerOf is the code of a decision or, without one, its verdict.
func answerOf(d policy.Decision) string {
	if d.Code != "" {
		return string(d.Code)
	}
	return string(d.Verdict)
}

const childVariable = "TOOLGATE_TEST_CHILD"

// childProcess runs one test again, which finds its task in childVariable.
func childProcess(t *testing.T, test, task string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+test+"$")   //nolint:gosec // this test binary
	cmd.Env = append(os.Environ(), childVariable+"="+task, "TMPDIR="+t.TempDir()) // one that is killed cannot clean up
	return cmd
}

// silenceLog is for tests that would fill the log with failures or admin actions.
func silenceLog(t *testing.T) {
	was := log.Writer()
	log.SetOutput(io.Discard)
	t.Cleanup(func() { log.SetOutput(was) })
}
