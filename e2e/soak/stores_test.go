package soak_test

import (
	"os"
	"path/filepath"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
	"toolgate.example/toolgate/internal/testutil/postgrestest"
)

// A store is the one that both replicas share.
type store struct {
	url    string
	faults func(mortal replica) []fault
	// contents returns what is stored, as far as it is not compressed.
	contents func() string
}

var stores = map[string]func(*testing.T) store{"sqlite": startSQLite, "postgres": startPostgres, "valkey": startValkey}

// SQLite has no process of its own: its faults are those of the replicas that hold its locks.
func startSQLite(t *testing.T) store {
	data := t.TempDir()
	return store{
		url:      filepath.Join(data, "toolgate.db"),
		faults:   func(replica) []fault { return nil },
		contents: func() string { return filesIn(t, data) },
	}
}

func startPostgres(t *testing.T) store {
	server := postgrestest.Start(t)
	revive := func() { server.Restart() }
	faults := []fault{
		{"PostgreSQL killed", func() func() { server.Kill(); return revive }},
		{"PostgreSQL restarted", func() func() { server.Stop(); return revive }},
		{"PostgreSQL locked", func() func() {
			// For longer than toolgate waits for a store.
			postgrestest.Exec(t, server.URL, "BEGIN; LOCK toolgate_entries; SELECT pg_sleep(6); COMMIT")
			return func() {}
		}},
	}
	return store{
		url:    server.URL,
		faults: func(replica) []fault { return faults },
		contents: func() string {
			data := t.TempDir()
			harness.Command{Args: []string{harness.Binary(t), "store", "copy", server.URL, filepath.Join(data, "copy.db")}}.Run(t, 0)
			return filesIn(t, data)
		},
	}
}

func startValkey(t *testing.T) store {
	address := harness.ReservedAddress(t)
	data := t.TempDir()
	valkey := startPart("Valkey", func() *harness.Process { return harness.StartValkeyAt(t, address, data) })
	return store{
		url: "redis://" + address,
		faults: func(mortal replica) []fault {
			return []fault{valkey.killed(), valkey.restarted(), valkey.stalled(), valkey.stalledThenKilledWith(mortal.part)}
		},
		contents: func() string { return filesIn(t, data) },
	}
}

// filesIn joins all the files below a folder.
func filesIn(t *testing.T, folder string) string {
	var joined []byte
	err := filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) //nolint:gosec // The test's own folder. A log may just have been rotated.
			joined = append(joined, content...)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
	return string(joined)
}
