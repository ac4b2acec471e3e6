package soak_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// A failure is one of the ways in which a soak fails.
type failure string

const (
	wrongAllow    failure = "wrong allows"
	wrongRefusal  failure = "wrong refusals"
	doubleRun     failure = "double runs"
	leak          failure = "leaks of a secret"
	wrongEdit     failure = "wrong edits"
	lostEntry     failure = "lost entries"
	growth        failure = "measures that grew"
	roomKept      failure = "replicas that kept room"
	notResumed    failure = "times that service did not resume"
	crash         failure = "panics and data races"
	neverHappened failure = "things that never happened"
)

var failures = []failure{wrongAllow, wrongRefusal, doubleRun, leak, wrongEdit, lostEntry, growth, roomKept, notResumed, crash, neverHappened}

// A tally is what a soak has seen.
type tally struct {
	requests atomic.Int64

	mu     sync.Mutex
	events map[string]int
	failed map[failure][]string
	notes  []string
}

func newTally() *tally { return &tally{events: map[string]int{}, failed: map[failure][]string{}} }

func (y *tally) count(event string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.events[event]++
}

func (y *tally) fail(kind failure, format string, args ...any) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.failed[kind] = append(y.failed[kind], fmt.Sprintf(format, args...))
}

func (y *tally) note(line string) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.notes = append(y.notes, line)
}

// judgeCoverage keeps a run that tried too little from passing.
func (s *soak) judgeCoverage() {
	wanted := []string{replayedAtEnd, approvedAtEnd, budgetRefused, retryReplayed, hungUp}
	for _, k := range kinds {
		wanted = append(wanted, trafficEvent(k.name))
	}
	for _, w := range slices.Concat(s.ways[anyHTTP], s.ways[stdioOnly]) {
		wanted = append(wanted, w.event())
	}
	for _, f := range s.faults() {
		wanted = append(wanted, f.event())
	}
	s.mu.Lock()
	wanted = slices.DeleteFunc(wanted, func(event string) bool { return s.events[event] > 0 })
	s.mu.Unlock()
	for _, event := range wanted {
		s.fail(neverHappened, "%s", event)
	}
}

func (y *tally) report(t *testing.T) {
	y.mu.Lock()
	defer y.mu.Unlock()
	lines := slices.Clone(y.notes)
	for _, event := range slices.Sorted(maps.Keys(y.events)) {
		lines = append(lines, fmt.Sprintf("%7d  %s", y.events[event], event))
	}
	lines = append(lines, "")
	for _, kind := range failures {
		cases := y.failed[kind]
		lines = append(lines, fmt.Sprintf("%7d  %s", len(cases), kind))
		cases = slices.Compact(slices.Sorted(slices.Values(cases)))
		for _, one := range cases[:min(len(cases), 5)] {
			lines = append(lines, fmt.Sprintf("           %.400s", one))
			t.Fail()
		}
	}
	t.Log("\n" + strings.Join(lines, "\n"))
}
