package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
)

const (
	addedRSS metric = "added_rss_mib"

	// growthLimit is what ten times the load may cost.
	growthLimit = 12
)

// burst is a fixed amount of work: waves of turns, of which all in a wave are open at once.
type burst struct {
	size, events   int // of a turn
	streams, waves int
}

// growths keep small what does not grow, so that it cannot hide what does.
var growths = []struct {
	what          string
	base, tenfold burst
}{
	{"Body, 64 to 640 KiB", burst{turnBytes, 1, inFlight, 10}, burst{10 * turnBytes, 1, inFlight, 10}},
	{"Events of a stream, 1,000 to 10,000", burst{turnBytes, 1000, 4, 1}, burst{turnBytes, 10_000, 4, 1}},
	{"Open streams, 50 to 500", burst{turnBytes, turnEvents, 50, 1}, burst{turnBytes, turnEvents, 500, 1}},
}

// scalingTurns shows what ten times the body, the events or the open streams of a coding agent's turn costs.
func (b *bench) scalingTurns(ctx context.Context) error {
	m := newModel()
	defer m.close()
	judge := b.toolgate(codingPreset)
	proxy := b.toolgateProxy(m)
	proxy.name = "the proxy"
	for _, w := range []way{proxy, setup{name: "Envoy and toolgate", judge: &judge}.way(m, proxy.refusal)} {
		t := newTable(fmt.Sprintf("Ten times as much through %s: CPU in ms, and the peak of memory above idle in MiB", w.name),
			"What grows", "CPU", "Ten times", "Ratio", "Memory", "Ten times", "Ratio", "Ratio of whole peaks", fmt.Sprint("At most ", growthLimit))
		for _, growth := range growths {
			results, err := alternate(b, growth.what+" through "+w.name, []burst{growth.base, growth.tenfold}, func(load burst) (sample, error) {
				return w.with(ctx, func(all processes) (sample, error) { return load.measure(ctx, m, w, all) })
			})
			if err != nil {
				return err
			}
			addGrowth(t, growth.what, results[0], results[1])
		}
		t.print()
	}
	return nil
}

func addGrowth(t *table, what string, base, tenfold result) {
	cpuRatio := tenfold[cpu].over(base[cpu])
	memoryRatio := tenfold[addedRSS].over(base[addedRSS])
	t.add(what, base[cpu], tenfold[cpu], cpuRatio, base[addedRSS], tenfold[addedRSS], memoryRatio, tenfold[peakRSS].over(base[peakRSS]))
	row := &t.rows[len(t.rows)-1]
	*row = append(*row, target{limit: growthLimit}.verdict(cpuRatio.paired(memoryRatio, math.Max)))
}

// measure counts all the processes together.
func (load burst) measure(ctx context.Context, m *model, w way, all processes) (sample, error) {
	good := play{script: streamedTurn(turnBytes, 1, goodCommand)}
	bad := play{script: streamedTurn(turnBytes, 1, badCommand)}
	if err := w.confirm(ctx, m, all.address(), good, bad); err != nil {
		return nil, err
	}
	turn := streamedTurn(load.size, load.events, goodCommand)
	before, err := all.memory("VmRSS")
	if err != nil {
		return nil, err
	}
	used, err := all.cpuDuring(func() error {
		for range load.waves {
			if err := m.takeAtOnce(ctx, all.address(), turn, load.streams); err != nil {
				return err
			}
		}
		return nil
	})
	peak, errPeak := all.memory("VmHWM")
	return sample{cpu: sum(used).Seconds() * 1000, peakRSS: peak, addedRSS: peak - before}, errors.Join(err, errPeak)
}

// takeAtOnce has each turn wait at its first token for all the others, so that they are open together.
func (m *model) takeAtOnce(ctx context.Context, address string, turn script, count int) error {
	var opened, ended sync.WaitGroup
	opened.Add(count)
	m.playing.Store(&play{script: turn, onFirstToken: func() {
		opened.Done()
		opened.Wait()
	}})
	errs := make([]error, count)
	for i := range count {
		ended.Go(func() {
			var got reply
			got, errs[i] = m.take(ctx, address)
			if got.events == 0 {
				opened.Done() // or the others would wait for ever
			}
		})
	}
	ended.Wait()
	return cmp.Or(errs...)
}

// memory sums a field of /proc/PID/status, in MiB.
func (all processes) memory(field string) (float64, error) {
	var total float64
	for _, p := range all {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.pid))
		if err != nil {
			return 0, err
		}
		_, value, _ := strings.Cut(string(status), field+":")
		var kib float64
		if _, err := fmt.Sscan(value, &kib); err != nil {
			return 0, fmt.Errorf("%s of process %d: %w", field, p.pid, err)
		}
		total += kib / 1024
	}
	return total, nil
}
