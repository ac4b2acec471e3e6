//go:build unix

package policy_test

import (
	"path/filepath"
	"testing"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/testutil/postgrestest"
)

func TestAPostgresThatIsOutStopsOnlyCallsThatKeepState(t *testing.T) {
	silenceLog(t)
	for name, test := range map[string]func(*testing.T, *postgrestest.Server, func()){
		"down at the start": func(t *testing.T, server *postgrestest.Server, mend func()) {
			server.Stop()
			expectOutage(t, applicationOn(t, server.URL), mend)
		},
		"stopped": func(t *testing.T, server *postgrestest.Server, mend func()) {
			expectOutageMidCall(t, applicationOn(t, server.URL), server.Stop, mend)
		},
		"crashed": func(t *testing.T, server *postgrestest.Server, mend func()) {
			expectOutageMidCall(t, applicationOn(t, server.URL), server.Kill, mend)
		},
		"read-only": func(t *testing.T, server *postgrestest.Server, mend func()) {
			fill := func() { server.Restart("default_transaction_read_only=on") }
			expectOutageMidCall(t, applicationOn(t, server.URL), fill, mend)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := postgrestest.Start(t)
			test(t, server, func() { server.Restart() })
		})
	}
}

func TestAPostgresThatForgetsIsNoNewStore(t *testing.T) {
	address := postgrestest.URL(t)
	engine := applicationOn(t, address).Engine
	expect(t, keyedCall(t, engine, "first"), "allow")
	postgrestest.Exec(t, address, "ALTER TABLE toolgate_entries RENAME TO away")
	wantStoreLost(t, engine, "dropped")
	postgrestest.Exec(t, address, "ALTER TABLE away RENAME TO toolgate_entries")
	expect(t, keyedCall(t, engine, "first"), "in_flight")
	postgrestest.Exec(t, address, "DELETE FROM toolgate_entries")
	wantStoreLost(t, engine, "emptied")
}

func TestACallInFlightIsClosedInTheCopy(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	before := applicationOn(t, path)
	running := before.ask("keyed", "moving")
	check(t, before.Close())
	address := postgrestest.URL(t)
	_, err := store.Copy(t.Context(), path, address, "")
	check(t, err)
	after := applicationOn(t, address)
	expectAnswer(t, after.ask("keyed", "moving"), "in_flight")
	expectAnswer(t, after.succeed(running.ID), "allow")
	expectAnswer(t, after.ask("keyed", "moving"), "replay")
}
