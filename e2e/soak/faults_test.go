package soak_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"
)

const (
	shortFault = 1500 * time.Millisecond
	longFault  = 12 * time.Second // past Envoy's timeout for a check, and all of toolgate's
	calmSpell  = time.Second
	// So many ordinary requests served in a row show that both replicas are back.
	resumedAfter = 40
)

// weather tells the traffic whether an outage has an excuse, and the faults
// whether the traffic felt them.
type weather struct {
	spell  atomic.Int64 // odd from the start of a fault until service has resumed
	streak atomic.Int64 // ordinary requests served since the last that was not
	felt   atomic.Bool  // one was refused, or slow
}

type fault struct {
	name  string
	begin func() (heal func())
}

func (f fault) event() string { return "fault that traffic felt: " + f.name }

func (p *part) killed() fault {
	return fault{p.name + " killed", func() func() { p.process().Kill(); return p.revive }}
}

func (p *part) restarted() fault {
	return fault{p.name + " restarted", func() func() { p.process().Stop(); return p.revive }}
}

func (p *part) stalled() fault {
	return fault{p.name + " stalled", func() func() { return p.process().Stall() }}
}

// What the replica was still trying to write to the store dies with it.
func (p *part) stalledThenKilledWith(replica *part) fault {
	return fault{p.name + " stalled, then killed with " + replica.name, func() func() {
		p.process().Stall()
		time.Sleep(shortFault)
		replica.process().Kill()
		p.process().Kill()
		return func() { replica.revive(); p.revive() }
	}}
}

func (r *rig) faults() []fault {
	// Only a replica that has no keys yet needs their server.
	withNewReplica := func(f fault) fault {
		return fault{f.name + ", and a replica new", func() func() {
			heal := f.begin()
			r.mortal.killed().begin()()
			return heal
		}}
	}
	return append(r.store.faults(r.mortal),
		r.mortal.killed(), r.mortal.restarted(), r.steady.stalled(),
		r.stdioFault((*part).killed), r.stdioFault((*part).restarted),
		r.validator.killed(), r.validator.stalled(),
		withNewReplica(r.keys.killed()), withNewReplica(r.keys.stalled()),
	)
}

// makeFaults goes through all faults in rounds, short and long by turns.
func (s *soak) makeFaults(ctx context.Context, end time.Time) {
	random := rand.New(rand.NewPCG(*seed, 0))
	var slowest time.Duration
	defer func() { s.note(fmt.Sprintf("service resumed within %v of each repair", slowest.Round(time.Second/10))) }()
	s.awaitService("the start")
	for round, faults := 0, s.faults(); ; round++ {
		random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
		for _, f := range faults {
			time.Sleep(calmSpell)
			if ctx.Err() != nil || (round > 0 && time.Now().After(end)) {
				return
			}
			s.weather.spell.Add(1)
			s.weather.felt.Store(false)
			heal := f.begin()
			time.Sleep([]time.Duration{shortFault, longFault}[round%2])
			heal()
			healed := time.Now()
			if !s.awaitService(f.name) {
				return
			}
			slowest = max(slowest, time.Since(healed))
			s.weather.spell.Add(1)
			if s.weather.felt.Load() {
				s.count(f.event())
			}
		}
	}
}

func (s *soak) awaitService(after string) bool {
	s.weather.streak.Store(0)
	resumed := soon(func() bool { return s.weather.streak.Load() >= resumedAfter })
	if !resumed {
		s.fail(notResumed, "%v after %s", patience, after)
	}
	return resumed
}

func soon(done func() bool) bool {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
