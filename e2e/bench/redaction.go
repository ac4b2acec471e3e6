package main

import (
	"context"
	"errors"
)

// redaction shows what the detectors of secrets cost on a turn that holds none.
func (b *bench) redaction(ctx context.Context) error {
	agent, errAgent := b.request("agent")
	large, errLarge := b.request("large")
	if err := errors.Join(errAgent, errLarge); err != nil {
		return err
	}
	redacting := b.toolgateWith(func(p *pack) { p.Policy.Others["redaction"] = object{} })
	trialOf := func(r request) trial {
		madeUpKey := "AKIA" + "Q7XK4M2PZR5TW3NB" // in two pieces, for scanners of source code
		return trial{redacting, r, []request{r.prefixed("content", madeUpKey+" ")}}
	}
	noop, ours, err := b.compareTrials(ctx, "redaction", trial{server: b.noop(), allowed: agent}, trialOf(agent))
	if err != nil {
		return err
	}
	base, grown, err := b.compareTrials(ctx, "redaction, 1 MiB", trialOf(agent), trialOf(large))
	if err != nil {
		return err
	}
	t := newTable("Every detector of secrets: CPU per check, µs ("+b.fields[0]+")", "Comparison", "Base", "With redaction", "Ratio")
	t.add("64 KiB, to the no-op", noop, ours, ours.over(noop))
	t.add("1 MiB, to 64 KiB", base, grown, grown.over(base))
	t.print()
	return nil
}
