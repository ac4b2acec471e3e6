package store

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/internal/testutil/postgrestest"
)

func askPostgres[T any](t *testing.T, s Store, query string) (answer T) {
	t.Helper()
	p, _ := s.(*postgres)
	succeeds(t, p.pool.QueryRow(t.Context(), query).Scan(&answer))
	return answer
}

func TestABadPostgresURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{
		"postgres://u:hunter2@127.0.0.1:port", "postgres://127.0.0.1:1/hunter2@127.0.0.1", "postgres://127.0.0.1:1#hunter2@127.0.0.1",
		"postgres://127.0.0.1:1?hunter2=@127.0.0.1", "postgres://u:hunter2%@127.0.0.1", "postgres:/u:hunter2@127.0.0.1",
		"postgres://u:a@127.0.0.1/hunter2@127.0.0.1", "postgresql://u:hunter2@127.0.0.1?sslmode=maybe",
	} {
		_, err := parsePostgres(address)
		fails(t, err, "URL is not valid")
		_, err = Open(t.Context(), address, time.Now)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}

func TestAPostgresPassword(t *testing.T) {
	address := postgrestest.URL(t)
	postgrestest.Exec(t, address, "ALTER USER CURRENT_USER PASSWORD 'a/b#c@'")
	right := strings.NewReplacer(postgrestest.Password, "a%2Fb%23c%40", "postgres://", "postgresql://").Replace(address)
	succeeds(t, put(t.Context(), open(t, right), "key", "value"))
	err := put(t.Context(), open(t, address), "key", "value")
	fails(t, err, "password authentication failed")
	if strings.Contains(err.Error(), postgrestest.Password) {
		t.Errorf("the password is shown: %v", err)
	}
}

func TestReplicasThatStartTogetherCreateOneStore(t *testing.T) {
	address := postgrestest.URL(t)
	ids := make([]string, 6)
	var replicas sync.WaitGroup
	for i := range ids {
		p, err := newPostgres(address)
		succeeds(t, err)
		defer p.Close()
		replicas.Go(func() { _, ids[i], _ = p.session(t.Context()).head() })
	}
	replicas.Wait()
	if ids[0] == "" || strings.Join(ids, "") != strings.Repeat(ids[0], len(ids)) {
		t.Errorf("got the ids %q", ids)
	}
}

// Each of two replicas writes its key only if the other's is absent.
func TestAbsentKeysAreGuardedAcrossReplicas(t *testing.T) {
	address := postgrestest.URL(t)
	postgrestest.Exec(t, address, "ALTER USER CURRENT_USER SET default_transaction_isolation = 'repeatable read'")
	replicas := []Store{open(t, address), open(t, address)}
	for round := range 60 {
		keys := []string{fmt.Sprint("i/", round, "/a"), fmt.Sprint("i/", round, "/b")}
		var both, haveRead sync.WaitGroup
		haveRead.Add(2)
		for i, replica := range replicas {
			arrive := sync.OnceFunc(haveRead.Done)
			change := func(tx Tx) error { //nolint:unparam // a transaction has this shape
				for n := range (round % 2) * i * maxLocks { // so many that the whole store is locked
					tx.Delete(fmt.Sprint(n))
				}
				if tx.Get(keys[1-i]) == nil {
					tx.Put(keys[i], []byte("mine"), forever)
				}
				arrive()
				haveRead.Wait()
				return nil
			}
			both.Go(func() {
				if err := replica.Update(t.Context(), "", change); err != nil {
					t.Error(err)
				}
			})
		}
		both.Wait()
		if n := view(t, replicas[0], func(tx Tx) int { return tx.Count(keys[0], keys[1]+"z", 9) }); n != 1 {
			t.Fatalf("round %d: %d keys were written", round, n)
		}
	}
}

func TestLongKeysKeepTheirOrderInPostgres(t *testing.T) {
	s := open(t, postgrestest.URL(t))
	start := Ordered + strings.Repeat("k", 1021)
	model := map[string]string{}
	for _, end := range []string{"", "k", "kB", "ka", "kb", "k\x00", "k\xff", "kka", "l", "l\x00"} {
		model[start+end] = "value" + end
		succeeds(t, put(t.Context(), s, start+end, "value"+end))
	}
	for from := range model {
		for to := range model {
			expectRange(t, s, model, from, to, 4)
		}
	}
}

func TestPostgresMustBeADurablePrimary(t *testing.T) {
	t.Parallel()
	server := postgrestest.Start(t, "synchronous_commit=off")
	running := open(t, server.URL)
	if got := askPostgres[string](t, running, "SHOW synchronous_commit"); got != "on" {
		t.Errorf("synchronous_commit is %s", got)
	}

	postgrestest.Exec(t, server.AdminURL(), "ALTER SYSTEM SET fsync = off")
	postgrestest.Exec(t, server.AdminURL(), "SELECT pg_reload_conf()")
	eventually(t, "the setting is noticed", func() bool { return put(t.Context(), running, "key", "value") != nil })
	_, err := Open(t.Context(), server.URL, time.Now)
	fails(t, err, "fsync off")
	postgrestest.Exec(t, server.AdminURL(), "ALTER SYSTEM RESET fsync")

	server.RestartAsStandby()
	fails(t, running.View(t.Context(), readID), "standby")
	late := open(t, server.URL)
	postgrestest.Exec(t, server.AdminURL(), "SELECT pg_promote()")
	succeeds(t, put(t.Context(), late, "key", "last"))

	server.Kill()
	server.Restart()
	expect(t, late, "key", "last") // at the first try, although its connections have ended
}

func TestAPostgresThatForgetsIsNoNewStore(t *testing.T) {
	const setHeader = "UPDATE toolgate_entries SET value = '%s' WHERE key = ''"
	for _, c := range []struct{ damage, running, starting string }{
		{"DROP TABLE toolgate_entries", "dropped", ""},
		{"TRUNCATE toolgate_entries", "emptied", "has no header"},
		{fmt.Sprintf(setHeader, headerOf("OTHER")), "replaced", ""},
		{fmt.Sprintf(setHeader, "toolgate 99 ID"), `format "99"`, `format "99"`},
		{fmt.Sprintf(setHeader, "something else"), "not a toolgate store", "not a toolgate store"},
		{"DROP TABLE toolgate_entries; CREATE TABLE toolgate_entries (name text)", "not a toolgate store", "not a toolgate store"},
	} {
		address := postgrestest.URL(t)
		running := open(t, address)
		damage := sync.OnceFunc(func() { postgrestest.Exec(t, address, c.damage) })
		fails(t, running.Update(t.Context(), "", func(tx Tx) error {
			tx.Put("key", []byte("value"), tx.Now().Add(time.Hour))
			damage()
			return nil
		}), c.running)
		fails(t, put(t.Context(), running, "key", "value"), c.running)
		if c.starting == "" {
			expect(t, open(t, address), "key", "")
			continue
		}
		_, err := Open(t.Context(), address, time.Now)
		fails(t, err, c.starting)
	}
}

func TestTheSweepLeavesAnotherStoreAsItIs(t *testing.T) {
	address := postgrestest.URL(t)
	p, err := newPostgres(address)
	succeeds(t, err)
	defer p.Close()
	update(t, p, func(tx Tx) { tx.Put("old", []byte("value"), tx.Now().Add(-time.Hour)) })
	postgrestest.Exec(t, address, "UPDATE toolgate_entries SET value = 'toolgate 99 ID' WHERE key = ''")
	if n := p.sweepOnce(); n != 0 {
		t.Errorf("it swept %d entries", n)
	}
}

func TestAUserWithoutASchemaIsToldTheCure(t *testing.T) {
	address := postgrestest.URL(t)
	fails(t, put(t.Context(), open(t, address+"&search_path=none"), "key", "value"), "CREATE SCHEMA")
}

func TestRowsAndEntriesCommitTogetherInPostgres(t *testing.T) {
	address := postgrestest.URL(t)
	s := open(t, address)
	other := open(t, address)
	interfere := sync.OnceFunc(func() { succeeds(t, put(t.Context(), other, "key", "other")) })
	change := func(tx Tx) error {
		tx.Put("key", append(tx.Get("key"), '+'), forever)
		tx.Record(history.Row{Time: tx.Now(), ID: "one", Item: []byte("{}")})
		interfere()
		return nil
	}
	succeeds(t, s.Update(t.Context(), "", change))
	if n := askPostgres[int](t, s, "SELECT count(*) FROM history_inbox"); n != 1 {
		t.Errorf("a transaction that ran twice left %d rows", n)
	}
	postgrestest.Exec(t, address, "ALTER TABLE history_inbox ADD CONSTRAINT closed CHECK (false) NOT VALID")
	fails(t, s.Update(t.Context(), "", change), "closed")
	expect(t, s, "key", "other+")
}

func TestAPostgresCommitWhoseAnswerIsLostIsNotSentAgain(t *testing.T) {
	address := postgrestest.URL(t)
	_, rest, _ := strings.Cut(address, "@")
	server, _, _ := strings.Cut(rest, "/")
	var lose atomic.Bool
	near := strings.TrimPrefix(relay(t, server, func() bool { return !lose.Swap(false) }), "redis://")
	p, err := newPostgres(strings.Replace(address, server, near, 1) + "&pool_max_conns=1")
	succeeds(t, err)
	defer p.Close()
	succeeds(t, put(t.Context(), p, "key", "x"))
	err = p.Update(t.Context(), "", func(tx Tx) error {
		value := tx.Get("key")
		tx.Put("key", append(value, 'x'), forever)
		lose.Store(len(value) == 1)
		return nil
	})
	if err == nil || errors.Is(err, errSlow) {
		t.Errorf("got %v, want the connection's error", err)
	}
	expect(t, p, "key", "xx")
}

func TestNoQueryReadsTheWholeTable(t *testing.T) {
	p, err := newPostgres(postgrestest.URL(t) + "&pool_max_conns=1")
	succeeds(t, err)
	defer p.Close()
	const many = 5000
	work := func() {
		for range 8 { // PostgreSQL settles on a plan after five runs
			update(t, p, func(tx Tx) {
				tx.Put("i/7", append(tx.Get("i/7"), 'x'), forever)
				tx.Delete("i/8")
				tx.List("i/1", "i/9", 3)
				tx.Count("i/1", "i/9", 3)
			})
			p.sweepOnce()
		}
	}
	rowsRead := func() int {
		askPostgres[string](t, p, "SELECT pg_stat_force_next_flush()::text")
		return askPostgres[int](t, p, "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_user_tables WHERE relid = 'toolgate_entries'::regclass")
	}
	work()
	update(t, p, func(tx Tx) {
		for i := range many {
			tx.Put(fmt.Sprint("i/", i), []byte("value"), tx.Now().Add(time.Hour))
		}
	})
	before := rowsRead()
	work()
	if n := rowsRead() - before; n >= many {
		t.Errorf("%d rows were read", n)
	}
}
