package main

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strconv"
)

// statelessPack lets the calls of storePack pass without the ledger.
const statelessPack = `
policy:
  tool-validation: {declared_tools: [charge]}
`

// history measures what the history adds to a call's CPU. A server with no state keeps one only
// with --admin. A guarded call's cannot be turned off, so it is charged what the same two rows cost there.
func (b *bench) history(ctx context.Context) error {
	stateless := filepath.Join(b.dir, "stateless-pack.yaml")
	guarded := filepath.Join(b.dir, "guarded-pack.yaml")
	err := errors.Join(os.WriteFile(stateless, []byte(statelessPack), 0o600), os.WriteFile(guarded, []byte(storePack), 0o600))
	if err != nil {
		return err
	}
	plain := storeServer("no state", b.toolgateBinary, stateless, "")
	servers := []server{plain, withHistory(plain), storeServer("guarded", b.toolgateBinary, guarded, "")}
	calls, err := alternate(b, "the history of dispatched calls", servers, func(s server) (sample, error) {
		return s.with(ctx, func(p process) (sample, error) { return b.guardCalls(ctx, p, inFlight) })
	})
	if err != nil {
		return err
	}
	checker := b.toolgate(b.checkloadPack())
	checks, err := alternate(b, "the history of checks", []server{checker, withHistory(checker)}, func(s server) (sample, error) {
		return s.with(ctx, func(p process) (sample, error) {
			// It takes long enough for several rounds of indexing.
			return b.load(ctx, p, "call", b.fields[0], "-c", strconv.Itoa(inFlight), "-d", (2 * b.duration).String(), "-warmup", b.duration.String())
		})
	})
	if err != nil {
		return err
	}
	t := newTable("CPU per call, µs", "Call", "No history", "History", "Ratio")
	add := func(label string, without, with series) { t.add(label, without, with, with.over(without)) }
	added := calls[1][cpu].minus(calls[0][cpu])
	add("Guarded, with its result (derived)", calls[2][cpu].minus(added), calls[2][cpu])
	add("No state, with its result", calls[0][cpu], calls[1][cpu])
	add("No state, one check", checks[0][cpu], checks[1][cpu])
	t.print()
	return nil
}

func withHistory(s server) server {
	return server{name: s.name + ", history", env: []string{"TOOLGATE_ADMIN_TOKEN=" + rand.Text() + rand.Text()}, command: func(address, dir string) ([]string, error) {
		args, err := s.command(address, dir)
		return append(args, "--admin", "127.0.0.1:0", "--store", filepath.Join(dir, "toolgate.db")), err
	}}
}
