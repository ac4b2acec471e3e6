package policy_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/redis/go-redis/v9"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/testutil/valkeytest"
	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

var writeFixtures = flag.Bool("write-store-fixtures", false, "write the fixtures of a new store format; those of a released one never change")

const (
	fileFixture   = "testdata/store-1.db.gz"
	valkeyFixture = "testdata/store-1.valkey.json"

	// Everything lasts the longest that a pack may ask for: ten years from when the fixtures were written.
	lastingPack = `
policy:
  tool-budget: {budgets: {metered: {max_calls: 1, per: 87600h}}}
  approval: {tools: {approved: {expires: 87600h}}}
  idempotency: {tools: {keyed: {key: key, keep: 87600h}}}
  result-validation: {schemas: {keyed: {required: [run]}}}
`
)

func lastingApplication(t *testing.T, address string) application {
	engine := engineWith(t, policy.Options{Store: address}, "pack.yaml", lastingPack)
	t.Cleanup(func() { engine.Close() })
	return application{engine, "agent"}
}

func leaveEveryRecord(t *testing.T, address string) {
	app := lastingApplication(t, address)
	app.tell(app.ask("keyed", "committed").ID, `{"result":{"run":"first"}}`)
	app.tell(app.ask("keyed", "malformed").ID, `{"result":{}}`)
	app.tell(app.ask("keyed", "unknown").ID, `{"error":"timeout"}`)
	app.ask("metered", "spent")
	app.ask("approved", "pending")
	_, approveErr := app.AsOperator().Approve(t.Context(), app.ask("approved", "approved").ApprovalID, "")
	_, denyErr := app.AsOperator().Deny(t.Context(), app.ask("approved", "denied").ApprovalID, "no")
	check(t, approveErr, denyErr, app.Close())
}

func TestAStoreOfFormat1OpensWhole(t *testing.T) {
	silenceLog(t)
	onDurableStores(t, func(t *testing.T, address string, server storeServer) {
		restoreFormat1(t, address, server)
		app := lastingApplication(t, address)
		pending, pendingErr := app.AsOperator().Approvals(t.Context(), decision.StatePending, "", 10)
		unknown, unknownErr := app.AsOperator().Attempts(t.Context(), decision.StateUnknown, "", 10)
		check(t, pendingErr, unknownErr)
		if len(pending.Items) != 1 || len(unknown.Items) != 1 || unknown.Items[0].Key != "unknown" {
			t.Fatalf("listed %+v and %+v", pending, unknown)
		}
		for _, c := range [][3]string{
			{"keyed", "committed", "replay"}, {"keyed", "malformed", "invalid_result"}, {"keyed", "unknown", "effect_unknown"}, {"keyed", "new", "allow"},
			{"metered", "new", "budget_exceeded"}, {"approved", "approved", "allow"}, {"approved", "denied", "approval_denied"},
		} {
			if got := answerOf(app.ask(c[0], c[1])); got != c[2] {
				t.Errorf("%v: got %s", c, got)
			}
		}
		if app.ask("approved", "pending").ApprovalID != pending.Items[0].ID || string(app.ask("keyed", "committed").Result) != `{"run":"first"}` {
			t.Error("an approval or a result was lost")
		}
	})
}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// restoreFormat1 fills a store with what the first release wrote. That had no PostgreSQL, so there it is a copy.
func restoreFormat1(t *testing.T, address string, server storeServer) {
	switch server := server.(type) {
	case nil:
		restoreFile(t, address)
	case *valkeytest.Server:
		restoreValkey(t, server)
	default:
		path := filepath.Join(t.TempDir(), "state.db")
		restoreFile(t, path)
		before, beforeErr := os.ReadFile(path)
		_, err := store.Copy(t.Context(), path, address, "")
		after, afterErr := os.ReadFile(path)
		check(t, beforeErr, err, afterErr)
		if !bytes.Equal(before, after) {
			t.Error("the copy changed its source")
		}
	}
}

func restoreFile(t *testing.T, path string) {
	if *writeFixtures {
		source := filepath.Join(t.TempDir(), "state.db")
		leaveEveryRecord(t, source)
		var zipped bytes.Buffer
		data, readErr := os.ReadFile(source)
		zipper := gzip.NewWriter(&zipped)
		_, zipErr := zipper.Write(data)
		check(t, readErr, zipErr, zipper.Close())
		check(t, os.WriteFile(fileFixture, zipped.Bytes(), 0o600))
	}
	zipped, err := os.ReadFile(fileFixture)
	check(t, err)
	unzipper, err := gzip.NewReader(bytes.NewReader(zipped))
	check(t, err)
	data, err := io.ReadAll(unzipper)
	check(t, err, os.WriteFile(path, data, 0o600))
}

// The fixture for Valkey is the commands that rebuild it.
func restoreValkey(t *testing.T, server *valkeytest.Server) {
	ctx := t.Context()
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	defer client.Close()
	var commands [][]any
	if *writeFixtures {
		leaveEveryRecord(t, server.URL)
		for _, key := range client.Keys(ctx, "*").Val() {
			if value, err := client.Get(ctx, key).Result(); err == nil {
				commands = append(commands, []any{"SET", key, value})
			}
			for _, member := range client.ZRangeWithScores(ctx, key, 0, -1).Val() {
				commands = append(commands, []any{"ZADD", key, member.Score, member.Member})
			}
		}
		data, err := json.Marshal(commands)
		check(t, err, os.WriteFile(valkeyFixture, bytes.ReplaceAll(data, []byte(`],["`), []byte("],\n[\"")), 0o600), client.FlushDB(ctx).Err())
	}
	data, err := os.ReadFile(valkeyFixture)
	check(t, err, json.Unmarshal(data, &commands))
	for _, command := range commands {
		check(t, client.Do(ctx, command...).Err())
	}
}
