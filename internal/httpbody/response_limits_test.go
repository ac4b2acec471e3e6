package httpbody

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestAHoldNeverWaitsAndTakesNothingFromRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := NewLimiter(10 * mib)
		limits := NewResponseLimits(requests)
		first := limits.ReserveHold()
		second := limits.ReserveHold()
		start := time.Now()
		if !first.Resize(t.Context(), 10*mib) || second.Resize(t.Context(), mib) || !second.Resize(t.Context(), Free) {
			t.Error("the limit does not hold, or stops a small hold")
		}
		if time.Since(start) != 0 || requests.Used() != 0 {
			t.Errorf("waited %v, and took %d bytes from requests", time.Since(start), requests.Used())
		}
	})
}

func TestBodiesThatOutgrowTheLimitTogetherAllEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := NewResponseLimits(NewLimiter(10 * mib))
		var all sync.WaitGroup
		for range 50 {
			all.Go(func() {
				buffer := limits.ReserveBuffer()
				defer buffer.Release()
				for range 8 {
					if !buffer.Grow(t.Context(), mib) {
						t.Error("a body was refused")
					}
					time.Sleep(time.Millisecond)
				}
			})
		}
		synctest.Wait()
		if limits.held.Used() == 0 || limits.overflow.Used() != 1 {
			t.Error("the bodies are not counted")
		}
		all.Wait()
		if limits.held.Used()+limits.overflow.Used() != 0 {
			t.Error("memory was not given back")
		}
	})
}
