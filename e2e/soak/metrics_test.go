package soak_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const inFlight, goroutines = "toolgate_in_flight_bytes", "go_goroutines"

// Traffic and stalls lift each of these for a while. A leak lifts its floor.
var measures = []struct {
	metric        string
	factor, slack float64
}{
	{goroutines, 1, 300},                          // each idle connection to the validator or the upstream has two
	{"go_memstats_next_gc_bytes", 1.25, 48 << 20}, // a multiple of the live heap
	{"process_resident_memory_bytes", 1.5, 64 << 20},
}

// A sample is the metrics that have no labels.
type sample map[string]float64

func scrape(ctx context.Context, address string) (sample, bool) {
	found := sample{}
	for line := range strings.Lines(exchange(ctx, http.MethodGet, "http://"+address+"/metrics", nil, "").body) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if value, err := strconv.ParseFloat(text, 64); err == nil && !strings.Contains(name, "{") {
			found[name] = value
		}
	}
	_, whole := found[inFlight]
	return found, whole
}

func watch(ctx context.Context, address string) (samples []sample) {
	for ; ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
		if one, ok := scrape(ctx, address); ok {
			samples = append(samples, one)
		}
	}
	return samples
}

func span(samples []sample, metric string) (lowest, highest float64) {
	if len(samples) == 0 {
		return 0, 0
	}
	var values []float64
	for _, one := range samples {
		values = append(values, one[metric])
	}
	return slices.Min(values), slices.Max(values)
}

// judgeFlatness compares the last quarter with the second: the first warms up.
func (s *soak) judgeFlatness(samples []sample) {
	for _, m := range measures {
		var floors [4]float64
		for i := range floors {
			floors[i], _ = span(samples[i*len(samples)/4:(i+1)*len(samples)/4], m.metric)
		}
		_, peak := span(samples, m.metric)
		line := fmt.Sprintf("%s: lowest in each quarter %.0f, peak %.0f", m.metric, floors, peak)
		s.note(line)
		if floors[1] == 0 {
			s.fail(neverHappened, "a reading of %s", m.metric)
		} else if floors[3] > floors[1]*m.factor+m.slack {
			s.fail(growth, "%s", line)
		}
	}
}

// judgeRest finds a leak of even a few goroutines: with no traffic and no
// connection to the stand-ins or the upstream, only those for Envoy's connections may be new.
func (s *soak) judgeRest(before sample) {
	const forEnvoy = 24
	s.validator.process().Kill()
	s.keys.process().Kill()
	s.upstream.CloseClientConnections()
	var after sample
	var ok bool
	rested := soon(func() bool {
		after, ok = scrape(s.t.Context(), s.steady.metrics)
		return ok && after[goroutines] <= before[goroutines]+forEnvoy
	})
	line := fmt.Sprintf("%s at rest: %.0f before, %.0f after", goroutines, before[goroutines], after[goroutines])
	s.note(line)
	if !rested {
		s.fail(growth, "%s", line)
	}
}

func (s *soak) judgeRoom(samples []sample) {
	_, peak := span(samples, inFlight)
	s.note(fmt.Sprintf("%s: peak %.0f", inFlight, peak))
	if peak == 0 {
		s.fail(neverHappened, "a reading of %s above 0", inFlight)
	}
	for _, r := range []replica{s.steady, s.mortal} {
		var last sample
		var ok bool
		if !soon(func() bool { last, ok = scrape(s.t.Context(), r.metrics); return ok && last[inFlight] == 0 }) {
			s.fail(roomKept, "%s: %.0f bytes with no traffic; its metrics answered: %t", r.name, last[inFlight], ok)
		}
	}
}
