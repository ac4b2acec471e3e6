package policy_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"toolgate.example/toolgate/internal/testutil/valkeytest"
	"toolgate.example/toolgate/policy"
)

func keyedCall(t *testing.T, engine *policy.Engine, key string) policy.Decision {
	body := fmt.Sprintf(`{"name":"keyed","arguments":{"key":%q,"text":%[1]q}}`, key)
	return engine.Check(t.Context(), policy.Request{Via: policy.ViaDispatch, Caller: &policy.Caller{ID: "ann"}, Body: []byte(body)})
}

// wantStoreLost repeats the call with the key "first", which has been let through.
func wantStoreLost(t *testing.T, engine *policy.Engine, cause string) {
	t.Helper()
	for range 2 {
		d := keyedCall(t, engine, "first")
		if outcome(d) != "store_unavailable" || !strings.Contains(d.Findings[0].Message, cause) {
			t.Fatalf("want store_unavailable with %q, got %s %+v", cause, outcome(d), d.Findings)
		}
	}
}

// awaitCheckpoint waits until the main file has what only its log had.
func awaitCheckpoint(t *testing.T, path string, before []byte) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if now, err := os.ReadFile(path); err == nil && !bytes.Equal(now, before) {
			return
		}
	}
	t.Fatal("the file was never written")
}

func TestAStoreFileThatIsLostIsNoNewStore(t *testing.T) {
	silenceLog(t)
	for name, c := range map[string]struct {
		cause string
		lose  func(path string, older, other []byte) error
	}{
		"emptied":   {"emptied", func(path string, _, _ []byte) error { return os.Truncate(path, 0) }},
		"cut short": {"cut short", func(path string, _, _ []byte) error { return os.Truncate(path, 8192) }},
		"removed":   {"removed", func(path string, _, _ []byte) error { return os.Remove(path) }},
		"renamed over": {"replaced", func(path string, older, _ []byte) error {
			return errors.Join(os.WriteFile(path+".copy", older, 0o600), os.Rename(path+".copy", path))
		}},
		"an older copy written over it": {"restore", func(path string, older, _ []byte) error { return os.WriteFile(path, older, 0o600) }},
		"another store written over it": {"restore", func(path string, _, other []byte) error { return os.WriteFile(path, other, 0o600) }},
		"its log removed":               {"removed", func(path string, _, _ []byte) error { return os.Remove(path + "-wal") }},
		"its log emptied":               {"emptied", func(path string, _, _ []byte) error { return os.Truncate(path+"-wal", 0) }},
		"its index emptied":             {"emptied", func(path string, _, _ []byte) error { return os.Truncate(path+"-shm", 0) }},
		"zeroed":                        {"restore", func(path string, _, _ []byte) error { return os.WriteFile(path, make([]byte, 1<<20), 0o600) }},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "state.db")
			otherPath := filepath.Join(t.TempDir(), "other.db")
			engine := applicationOn(t, path).Engine
			otherEngine := applicationOn(t, otherPath).Engine
			for i := range 5 {
				expect(t, keyedCall(t, otherEngine, fmt.Sprint(i)), "allow")
			}
			expect(t, keyedCall(t, engine, "earlier"), "allow")
			older, olderErr := os.ReadFile(path)
			other, otherErr := os.ReadFile(otherPath)
			expect(t, keyedCall(t, engine, "first"), "allow")
			awaitCheckpoint(t, path, older)
			expect(t, keyedCall(t, engine, "later"), "allow")
			check(t, olderErr, otherErr, c.lose(path, older, other))
			wantStoreLost(t, engine, c.cause)
		})
	}
}

func TestAStoreFileThatComesBackAnswersAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	engine := applicationOn(t, path).Engine
	expect(t, keyedCall(t, engine, "first"), "allow")
	check(t, os.Rename(path, path+".away"))
	wantStoreLost(t, engine, "moved")
	check(t, os.Rename(path+".away", path))
	expect(t, keyedCall(t, engine, "first"), "in_flight")
}

func TestAnEmptyFileIsNoNewStore(t *testing.T) {
	dir := writeFiles(t, "pack.yaml", durablePack, "state.db", "")
	packs, err := policy.Load(dir)
	check(t, err)
	_, err = policy.NewEngine(packs, policy.Options{Store: filepath.Join(dir, "state.db")})
	if err == nil || !strings.Contains(err.Error(), "empty") {
		t.Errorf("got %v", err)
	}
}

func TestANewStoreIsAnnouncedWithItsFullPath(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	var said bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&said)
	for range 2 {
		check(t, engineWith(t, policy.Options{Store: "state.db"}, "pack.yaml", durablePack).Close())
	}
	if strings.Count(said.String(), filepath.Join(dir, "state.db")) != 1 {
		t.Errorf("want the path once, got %q", said.String())
	}
}

func TestAValkeyThatForgetsIsNoNewStore(t *testing.T) {
	for cause, command := range map[string][]any{
		"flushed":     {"FLUSHALL"},
		"allkeys-lru": {"CONFIG", "SET", "maxmemory-policy", "allkeys-lru"},
	} {
		t.Run(cause, func(t *testing.T) {
			server := valkeytest.Start(t)
			engine := applicationOn(t, server.URL).Engine
			expect(t, keyedCall(t, engine, "first"), "allow")
			client := redis.NewClient(&redis.Options{Addr: server.Addr})
			defer client.Close()
			check(t, client.Do(t.Context(), command...).Err())
			wantStoreLost(t, engine, cause)
		})
	}
}
