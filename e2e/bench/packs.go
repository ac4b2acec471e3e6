package main

import (
	"context"
	"errors"
)

// packs shows what larger packs than checkload's cost, and many packs.
func (b *bench) packs(ctx context.Context) error {
	if err := b.manyTools(ctx); err != nil {
		return err
	}
	all, err := b.everyPolicyTrial()
	if err != nil {
		return err
	}
	noop, ours, err := b.compareTrials(ctx, "every policy", trial{server: b.noop(), allowed: all.allowed}, all)
	if err != nil {
		return err
	}
	t := newTable("Every stateless policy, 20 blocked patterns and one JWT: CPU per check, µs ("+b.fields[0]+")",
		"Workload", "No-op", "toolgate", "toolgate ÷ no-op")
	t.add("agent", noop, ours, ours.over(noop))
	t.print()
	return b.manyTeams(ctx)
}

func (b *bench) manyTools(ctx context.Context) error {
	field := b.fields[0]
	large := b.toolgateWith(func(p *pack) { p.growTo(5000) })
	if err := b.confirm(ctx, large, field); err != nil {
		return err
	}
	cost := newTable("A pack of 5,000 tools with schemas: CPU per check, µs ("+field+")", "Workload", "checkload's pack", "5,000 tools", "Ratio")
	var baseStart, largeStart series
	for _, workload := range b.workloads {
		results, err := b.compare(ctx, workload, field, b.toolgate(b.checkloadPack()), large)
		if err != nil {
			return err
		}
		cost.add(workload, results[0][cpu], results[1][cpu], results[1][cpu].over(results[0][cpu]))
		baseStart = append(baseStart, results[0][startup]...)
		largeStart = append(largeStart, results[1][startup]...)
	}
	cost.print()
	load := newTable("Load time", "Pack", "From start to listening, ms")
	load.add("checkload's", baseStart)
	load.add("5,000 tools", largeStart)
	load.print()
	return nil
}

// everyPolicyTrial sends the agent workload, with a token, to a pack with everything on.
func (b *bench) everyPolicyTrial() (trial, error) {
	anonymous, errRequest := b.request("agent")
	agent := anonymous
	reader := anonymous
	var errTokens error
	agent.token, reader.token, errTokens = b.newTokens()
	if err := errors.Join(errRequest, errTokens); err != nil {
		return trial{}, err
	}
	denied := []request{anonymous, reader, agent.withUndeclaredTool(), agent.prefixed("content", blockedText)}
	return trial{b.toolgateWith((*pack).everyPolicy), agent, denied}, nil
}
