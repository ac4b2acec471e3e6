package main

import (
	"context"
	"os"
	"path/filepath"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	envoyCPU metric = "envoy_cpu_us"
	judgeCPU metric = "judge_cpu_us"

	// longStream has so many events that its request and its call add little to each.
	longStream = 2000
)

// events shows what an event costs behind Envoy, in one stream in lockstep.
func (b *bench) events(ctx context.Context) error {
	pack := filepath.Join(b.dir, "weather-pack.yaml")
	if err := os.WriteFile(pack, []byte(weatherPack), 0o600); err != nil {
		return err
	}
	m := newModel()
	defer m.close()
	toolgate := b.toolgate(pack)
	ways := []way{
		setup{name: "Envoy alone", edits: []harness.Edit{harness.NoExtProc, noExtAuthz}}.way(m, ""),
		setup{name: "As shipped", judge: &toolgate}.way(m, "undeclared_tool"),
	}
	results, err := alternate(b, "events through Envoy", ways, func(w way) (sample, error) {
		return w.with(ctx, func(all processes) (sample, error) { return b.measureEvents(ctx, m, w, all) })
	})
	if err != nil {
		return err
	}
	t := newTable("A streamed event through Envoy: CPU in µs, and the first token",
		"Set-up", "Envoy", "toolgate", "Both ÷ Envoy alone", "First token, ms", "÷ Envoy alone")
	alone := results[0]
	for i, got := range results {
		t.add(ways[i].name, got[envoyCPU], got[judgeCPU], got[cpu].over(alone[cpu]), got[firstToken], got[firstToken].over(alone[firstToken]))
	}
	t.print()
	b.record(eventTarget, results[1][cpu].over(alone[cpu]))
	return nil
}

func (b *bench) measureEvents(ctx context.Context, m *model, w way, all processes) (sample, error) {
	short := play{script: chatStream(1, "get_weather")}
	if err := w.confirm(ctx, m, all.address(), short, play{script: chatStream(1, "send_mail")}); err != nil {
		return nil, err
	}
	used, streams, err := b.repeat(ctx, m, all, play{script: chatStream(longStream, "get_weather")}, 1)
	if err != nil {
		return nil, err
	}
	events := float64(streams * longStream)
	figures := sample{cpu: micros(sum(used)) / events, envoyCPU: micros(used[0]) / events, judgeCPU: micros(sum(used[1:])) / events}
	figures[firstToken], err = b.timeFirstToken(ctx, m, all.address(), short)
	return figures, err
}
