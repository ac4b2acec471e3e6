package main

import (
	"context"
	"fmt"
	"time"
)

const (
	firstToken metric = "first_token_ms"

	// eventGap is that of a fast model.
	eventGap = 5 * time.Millisecond
)

// turn compares a coding agent's turn through the built-in proxy with a bare proxy, and with LiteLLM.
func (b *bench) turn(ctx context.Context) error {
	m := newModel()
	defer m.close()
	good := streamedTurn(turnBytes, turnEvents, goodCommand)
	bad := streamedTurn(turnBytes, turnEvents, badCommand)
	ways := []way{b.bareProxy(m), b.toolgateProxy(m)}
	lockstep, err := b.compareTurns(ctx, "turn in lockstep", m, ways, play{script: good}, play{script: bad})
	if err != nil {
		return err
	}
	b.record(turnTarget, lockstep[1][cpu].over(lockstep[0][cpu]))

	if b.litellmBinary == "" {
		fmt.Println("\nLiteLLM is left out: $LITELLM is not set.")
		return b.timedTurns(ctx, m, ways)
	}
	// LiteLLM takes so long to start that one process serves all the rounds.
	litellm := b.litellm(m)
	_, err = litellm.with(ctx, func(all processes) (sample, error) {
		running := litellm
		running.with = func(_ context.Context, use func(processes) (sample, error)) (sample, error) { return use(all) }
		return nil, b.timedTurns(ctx, m, append(ways, running))
	})
	return err
}

// timedTurns needs no lockstep, which would never end with LiteLLM: its guardrail holds the whole stream.
func (b *bench) timedTurns(ctx context.Context, m *model, ways []way) error {
	good := play{script: streamedTurn(turnBytes, turnEvents, goodCommand), gap: eventGap}
	bad := play{script: streamedTurn(turnBytes, turnEvents, badCommand), gap: eventGap}
	paced, err := b.compareTurns(ctx, fmt.Sprint("turn with an event every ", eventGap), m, ways, good, bad)
	if err != nil {
		return err
	}
	good = play{script: unstreamedTurn(goodCommand)}
	bad = play{script: unstreamedTurn(badCommand)}
	whole, err := b.compareTurns(ctx, "turn not streamed", m, ways, good, bad)
	if err != nil {
		return err
	}
	if b.litellmBinary != "" {
		b.record(litellmTarget.of("streamed"), paced[2][cpu].over(paced[1][cpu]))
		b.record(litellmTarget.of("not streamed"), whole[2][cpu].over(whole[1][cpu]))
	}
	return nil
}

// compareTurns prints a table. The first way is the bare proxy, and the second is toolgate.
func (b *bench) compareTurns(ctx context.Context, what string, m *model, ways []way, good, bad play) ([]result, error) {
	results, err := alternate(b, what, ways, func(w way) (sample, error) {
		return w.with(ctx, func(all processes) (sample, error) {
			if err := w.confirm(ctx, m, all.address(), good, bad); err != nil {
				return nil, err
			}
			return b.measureTurns(ctx, m, all, good)
		})
	})
	if err != nil {
		return nil, err
	}
	t := newTable(fmt.Sprintf("A coding agent's %s, %d at a time", what, b.streams),
		"Through", "CPU per turn, µs", "÷ bare proxy", "÷ toolgate", "First token of a lone turn, ms")
	for i, got := range results {
		t.add(ways[i].name, got[cpu], got[cpu].over(results[0][cpu]), got[cpu].over(results[1][cpu]), got[firstToken])
	}
	t.print()
	return results, nil
}

func (b *bench) measureTurns(ctx context.Context, m *model, all processes, p play) (sample, error) {
	used, turns, err := b.repeat(ctx, m, all, p, b.streams)
	if err != nil {
		return nil, err
	}
	figures := sample{cpu: micros(sum(used)) / float64(turns)}
	if p.whole == "" {
		figures[firstToken], err = b.timeFirstToken(ctx, m, all.address(), p)
	}
	return figures, err
}

// repeat keeps some turns open. It returns each process's CPU time after the warm-up, and the turns that it paid for.
func (b *bench) repeat(ctx context.Context, m *model, all processes, p play, open int) (used []time.Duration, turns int64, err error) {
	m.playing.Store(&p)
	send := func() error {
		_, err := m.take(ctx, all.address())
		return err
	}
	if _, err := closedLoopOf(open, b.warmup(), send); err != nil {
		return nil, 0, err
	}
	used, err = all.cpuDuring(func() (err error) {
		turns, err = closedLoopOf(open, b.duration, send)
		return err
	})
	return used, turns, err
}

// timeFirstToken returns the median in ms. It takes one turn at a time, so that none waits in a queue.
func (b *bench) timeFirstToken(ctx context.Context, m *model, address string, p play) (float64, error) {
	const fewest = 3
	m.playing.Store(&p)
	var delays series
	end := time.Now().Add(b.warmup())
	for len(delays) < fewest || time.Now().Before(end) {
		got, err := m.take(ctx, address)
		if err != nil {
			return 0, err
		}
		delays = append(delays, got.firstToken.Seconds()*1000)
	}
	return delays.median(), nil
}
