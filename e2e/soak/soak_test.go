// Package soak_test is `make soak`: mixed traffic through Envoy, the built-in proxy
// and stdio, while the parts are killed, stalled and restarted. Each kind of store
// has two replicas of its own, and all run at once.
package soak_test

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

var (
	length = flag.Duration("time", 0, "how long to soak; each fault happens once even if that takes longer")
	seed   = flag.Uint64("seed", 1, "chooses the traffic and the order of the faults")
	chosen = flag.String("stores", "sqlite,postgres,valkey", "the stores to soak")
	raced  = flag.Bool("raced", false, "build toolgate with the race detector, which needs a C compiler")
)

// patience bounds the wait for service to resume, and for room to come back.
const patience = 45 * time.Second

func TestMain(m *testing.M) {
	if address := os.Getenv(standInAddress); address != "" {
		log.Fatal(serveStandIn(address))
	}
	if upstream := os.Getenv(stdioUpstream); upstream != "" {
		serveStdio(upstream)
		return
	}
	if err := harness.Main(m); err != nil {
		log.Fatal(err)
	}
}

type soak struct {
	t *testing.T
	*rig
	*tally
	weather weather
	owed    owed
}

func TestSoak(t *testing.T) {
	if *length == 0 {
		t.Skip("run `make soak`")
	}
	if runtime.GOOS != "linux" {
		t.Fatal("the soak needs Linux, to keep the ports of the servers that it kills")
	}
	if *raced {
		t.Setenv("CGO_ENABLED", "1")
		t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -race")
	}
	harness.Binary(t)
	var soaks sync.WaitGroup // t.Parallel would run only one for each core.
	defer soaks.Wait()
	for name := range strings.SplitSeq(*chosen, ",") {
		if stores[name] == nil {
			t.Fatalf("there is no store %q", name)
		}
		soaks.Go(func() { t.Run(name, func(t *testing.T) { soakOn(t, stores[name]) }) })
	}
}

func soakOn(t *testing.T, startStore func(*testing.T) store) {
	s := &soak{t: t, tally: newTally()}
	t.Cleanup(func() { s.report(t) }) // Last, below what the processes wrote.
	// The parts have process groups of their own, so Ctrl-C alone would leave them running.
	wanted, release := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	t.Cleanup(release)
	s.rig = startRig(t, startStore(t), newUpstream(s.tally))
	atRest, _ := scrape(t.Context(), s.steady.metrics) // Without it, judgeRest fails.

	ctx, stop := context.WithCancel(t.Context())
	var background sync.WaitGroup
	defer background.Wait()
	defer stop()
	var samples []sample
	background.Go(func() { samples = watch(ctx, s.steady.metrics) })
	background.Go(func() { s.sendTraffic(ctx) })
	began := time.Now()
	s.makeFaults(wanted, began.Add(*length))
	if wanted.Err() != nil {
		t.Fatal("interrupted")
	}
	stop()
	background.Wait()
	s.note(fmt.Sprintf("seed %d, %v of traffic, %d requests", *seed, time.Since(began).Round(time.Second), s.requests.Load()))

	s.judgeRoom(samples)
	s.judgeFlatness(samples)
	s.collectOwed()
	s.judgeRest(atRest)
	s.judgeLogs()
	s.judgeWhatIsKept()
	s.judgeCoverage()
}
