package policy_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"math"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"toolgate.example/toolgate/internal/store"
	"toolgate.example/toolgate/internal/testutil/valkeytest"
	"toolgate.example/toolgate/policy/decision"
)

var benchRecord = make([]byte, 400) // about the size of a finished attempt

func BenchmarkDurableCall(b *testing.B) {
	b.Run("file", func(b *testing.B) {
		s, err := store.Open(b.Context(), filepath.Join(b.TempDir(), "bare.db"), time.Now)
		if err != nil {
			b.Fatal(err)
		}
		defer s.Close()
		put := func(tx store.Tx) error { //nolint:unparam // a transaction has this shape
			tx.Put(rand.Text(), benchRecord, time.Time{})
			return nil
		}
		b.Run("bare", func(b *testing.B) {
			perSecond(b, 1, func(int) error { return s.Update(b.Context(), "", put) })
		})
		benchCalls(b, func() string { return filepath.Join(b.TempDir(), "state.db") })
	})
	b.Run("valkey", func(b *testing.B) {
		client := redis.NewClient(&redis.Options{Addr: valkeytest.Start(b).Addr})
		defer client.Close()
		b.Run("bare", func(b *testing.B) {
			perSecond(b, 1, func(int) error { return client.Set(b.Context(), rand.Text(), benchRecord, time.Hour).Err() })
		})
		// A rewrite of the log that the filling set off would run on into the measurement.
		benchCalls(b, func() string { return valkeytest.Start(b, "--auto-aof-rewrite-percentage", "0").URL })
	})
}

// benchCalls has the empty store and the full one take turns, since a disk's speed drifts.
func benchCalls(b *testing.B, newStore func() string) {
	empty := newStore()
	full := newStore()
	fillStore(b, full, 1_000_000)
	for _, load := range []struct{ inFlight, callers int }{{1, 1}, {64, 1}, {64, 64}} {
		name := fmt.Sprintf("%d-in-flight/%d-callers/", load.inFlight, load.callers)
		b.Run(name+"empty", func(b *testing.B) { benchLoad(b, empty, load.inFlight, load.callers) })
		b.Run(name+"million", func(b *testing.B) { benchLoad(b, full, load.inFlight, load.callers) })
	}
}

func benchLoad(b *testing.B, address string, inFlight, callers int) {
	engine := applicationOn(b, address).Engine
	perSecond(b, inFlight, func(worker int) error {
		app := application{engine, fmt.Sprint("agent-", worker%callers)}
		d := app.ask("keyed", rand.Text())
		if d.Verdict == decision.Allow {
			d = app.succeed(d.ID)
		}
		if !d.Allowed() || d.Effect != decision.Committed {
			return fmt.Errorf("got %s", answerOf(d))
		}
		return nil
	})
	engine.Close()
}

func perSecond(b *testing.B, workers int, work func(worker int) error) {
	var started atomic.Int64
	var all sync.WaitGroup
	b.ResetTimer()
	for worker := range workers {
		all.Go(func() {
			for started.Add(1) <= int64(b.N) {
				if err := work(worker); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	all.Wait()
	b.StopTimer()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "op/s")
}

// fillStore spreads entries evenly over the ranges where the ledger puts its own.
func fillStore(b *testing.B, address string, entries int) {
	s, err := store.Open(context.Background(), address, time.Now)
	if err != nil {
		b.Fatal(err)
	}
	defer s.Close()
	const step, idLetters = 1000, "234567ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	calls := uint64(entries / 2)
	for first := uint64(0); first < calls; first += step {
		if err := s.Update(context.Background(), "", func(tx store.Tx) error {
			for i := first; i < first+step; i++ {
				at := math.MaxUint64 / calls * i
				id := make([]byte, 60)
				for letter := range id {
					id[letter] = idLetters[at<<(5*letter)>>59]
				}
				expires := tx.Now().Add(time.Hour)
				tx.Put(fmt.Sprintf("key/%016x%024x", at, 0), id, expires)
				tx.Put("attempt/"+string(id), benchRecord, expires)
			}
			return nil
		}); err != nil {
			b.Fatal(err)
		}
	}
}
