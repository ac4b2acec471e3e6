package main

import (
	"cmp"
	"sync"
	"sync/atomic"
	"time"
)

// closedLoop keeps inFlight requests open for a while, and counts them.
func closedLoop(d time.Duration, send func() error) (int64, error) {
	return closedLoopOf(inFlight, d, send)
}

func closedLoopOf(open int, d time.Duration, send func() error) (int64, error) {
	var workers sync.WaitGroup
	var sent atomic.Int64
	errs := make([]error, open)
	end := time.Now().Add(d)
	for i := range open {
		workers.Go(func() {
			for more := true; more; more = errs[i] == nil && time.Now().Before(end) {
				errs[i] = send()
				sent.Add(1)
			}
		})
	}
	workers.Wait()
	return sent.Load(), cmp.Or(errs...)
}

// openLoop sends at a fixed rate whether or not answers come, and returns the
// latencies in µs. Each counts from the tick that sent it and not from when
// that was due: a timer can be a millisecond late, which is more than a check.
func openLoop(d time.Duration, rate int, send func() error) (series, error) {
	var requests sync.WaitGroup
	count := max(1, int(d.Seconds()*float64(rate)))
	latencies := make(series, count)
	errs := make([]error, count)
	start := time.Now()
	for i := range count {
		time.Sleep(time.Until(start.Add(time.Duration(i) * time.Second / time.Duration(rate))))
		tick := time.Now()
		requests.Go(func() {
			errs[i] = send()
			latencies[i] = micros(time.Since(tick))
		})
	}
	requests.Wait()
	return latencies, cmp.Or(errs...)
}

func micros(d time.Duration) float64 { return d.Seconds() * 1e6 }
