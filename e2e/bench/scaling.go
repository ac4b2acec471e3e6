package main

import (
	"context"
	"errors"
)

// scaling shows what ten times the input, or ten times the rules, costs.
func (b *bench) scaling(ctx context.Context) error {
	all, errAll := b.everyPolicyTrial()
	agent, errAgent := b.request("agent")
	call, errCall := b.request("call")
	if err := errors.Join(errAll, errAgent, errCall); err != nil {
		return err
	}
	secured := func(key string, list any) server {
		return b.toolgateWith(func(p *pack) { p.Policy.Others["tool-security"] = object{key: list} })
	}
	t := newTable("Ten times as much: CPU per check, µs ("+b.fields[0]+")", "What grows", "Base", "Ten times", "Ratio")
	for _, growing := range []struct {
		what  string
		trial func(times int) (trial, error)
	}{
		{"Body, 64 to 640 KiB (agent, every policy)", func(times int) (trial, error) {
			r, err := all.allowed.withBodyTimes(times)
			return trial{all.server, r, []request{r.prefixed("content", blockedText)}}, err
		}},
		{"Tools in a request, 40 to 400", func(times int) (trial, error) {
			r, err := agent.withTools(40 * times)
			return trial{b.toolgateWith(func(p *pack) { p.growTo(500) }), r, []request{r.withUndeclaredTool()}}, err
		}},
		{"Blocked patterns, 20 to 200 (agent)", func(times int) (trial, error) {
			return trial{secured("blocked_patterns", blockedPatterns(20*times)), agent, []request{agent.prefixed("content", blockedText)}}, nil
		}},
		{"tool-security rules, 20 to 200 (call)", func(times int) (trial, error) {
			return trial{secured("rules", securityRules(20*times)), call, []request{call.prefixed("title", blockedCommand)}}, nil
		}},
	} {
		base, errBase := growing.trial(1)
		tenfold, errTenfold := growing.trial(10)
		if err := errors.Join(errBase, errTenfold); err != nil {
			return err
		}
		baseCPU, tenfoldCPU, err := b.compareTrials(ctx, growing.what, base, tenfold)
		if err != nil {
			return err
		}
		t.add(growing.what, baseCPU, tenfoldCPU, tenfoldCPU.over(baseCPU))
	}
	t.print()
	return b.scalingTurns(ctx)
}
