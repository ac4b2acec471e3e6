package main

import (
	"context"
	"os"
)

// checks compares toolgate with the no-op and the peer, under checkload's rules.
func (b *bench) checks(ctx context.Context) error {
	servers := []server{b.noop(), b.toolgate(b.checkloadPack())}
	if b.peerBinary != "" {
		servers = append(servers, b.peer())
	}
	for i, field := range b.fields {
		for _, judge := range servers[1:] {
			if err := b.confirm(ctx, judge, field); err != nil {
				return err
			}
		}
		var results [][]result // by workload, then by server
		for _, workload := range b.workloads {
			compared, err := b.compare(ctx, workload, field, servers...)
			if err != nil {
				return err
			}
			results = append(results, compared)
		}
		b.printChecks("CPU per check, µs", field, cpu, results)
		b.printChecks("p99, µs", field, p99, results)
		b.printChecks("Peak RSS, MiB", field, peakRSS, results)
		if i == 0 {
			b.recordChecks(results)
		}
		if i == 0 && b.chart != "" {
			if err := os.WriteFile(b.chart, chart(b.workloads, results), 0o644); err != nil { //nolint:gosec // A picture for the docs.
				return err
			}
		}
	}
	return nil
}

func (b *bench) recordChecks(results [][]result) {
	for i, servers := range results {
		ours := servers[1][cpu]
		b.record(noopTarget.of(b.workloads[i]), ours.over(servers[0][cpu]))
		for _, peer := range servers[2:] {
			b.record(peerTarget(b.workloads[i]), peer[cpu].over(ours))
		}
	}
}

func (b *bench) printChecks(title, field string, m metric, results [][]result) {
	t := newTable(title+" ("+field+")", "Workload", "No-op", "toolgate", "toolgate ÷ no-op")
	if b.peerBinary != "" {
		t.columns = append(t.columns, "Peer", "Peer ÷ toolgate")
	}
	for i, servers := range results {
		noop := servers[0][m]
		ours := servers[1][m]
		cells := []series{noop, ours, ours.over(noop)}
		for _, peer := range servers[2:] {
			cells = append(cells, peer[m], peer[m].over(ours))
		}
		t.add(b.workloads[i], cells...)
	}
	t.print()
}
