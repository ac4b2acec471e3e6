package httpbody

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func limitsBeside(requests *Limiter) *ResponseLimits {
	return NewResponseLimits(requests, NewLimiter(requests.size/2))
}

func TestAHoldNeverWaitsAndTakesNothingFromRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := NewLimiter(10 * mib)
		limits := limitsBeside(requests)
		first := limits.ReserveHold()
		second := limits.ReserveHold()
		start := time.Now()
		third := limits.ReserveHold()
		if !first.Resize(t.Context(), 10*mib) || !second.Resize(t.Context(), 2*mib) || limits.decoding.Used() != 2*mib {
			t.Error("a hold could not borrow")
		}
		if third.Resize(t.Context(), mib) || !third.Resize(t.Context(), Free) {
			t.Error("the limit does not hold, or stops a small hold")
		}
		first.Release()
		if !second.Resize(t.Context(), 3*mib) || second.Size() != 3*mib || limits.decoding.Used() != 0 {
			t.Error("a loan was not given back")
		}
		if time.Since(start) != 0 || requests.Used() != 0 {
			t.Errorf("waited %v, and took %d bytes from requests", time.Since(start), requests.Used())
		}
	})
}

func TestBodiesThatOutgrowTheLimitTogetherAllEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limits := limitsBeside(NewLimiter(10 * mib))
		var all sync.WaitGroup
		for range 50 {
			all.Go(func() {
				buffer := limits.ReserveBuffer(true)
				defer buffer.Release()
				for i := range 8 {
					if !buffer.Grow(t.Context(), (i+1)*mib) {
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
		if limits.Used()+limits.overflow.Used()+limits.requests.Used() != 0 {
			t.Error("memory was not given back")
		}
	})
}

func TestAllLimitsFullAtOnceStayWithinTheirSum(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const limit = 128 * mib
		requests := NewLimiter(limit)
		limits := limitsBeside(requests)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		granted := 0
		fill := func(take func() bool) {
			for take() {
				granted += mib
			}
		}
		fill(func() bool { return new(limits.ReserveBuffer(true)).Grow(ctx, mib) })
		fill(func() bool { return new(limits.ReserveRelease()).Resize(ctx, mib) })
		fill(func() bool { return new(limits.ReserveHold()).Resize(ctx, mib) })
		if requests.Used() > limit/2 {
			t.Errorf("responses took %d MiB from requests", requests.Used()/mib)
		}
		fill(func() bool { return new(requests.Reserve()).Resize(ctx, mib) })
		fill(func() bool { return new(limits.ReserveChunk()).Resize(ctx, mib) })
		fill(func() bool { return new(limits.decoding.Reserve()).Resize(ctx, mib) })
		counted := requests.Used() + limits.Used() + limits.decoding.Used() - limits.loans.Used()
		if granted > counted || counted > 272*mib {
			t.Errorf("%d MiB were granted, and %d are counted", granted/mib, counted/mib)
		}
	})
}

// Each takes a second to arrive, so the last waits far longer than a proxy that times its answers would.
func TestACrowdOfUnstreamedBodiesAllPassBesideRequests(t *testing.T) {
	for _, size := range []int{8 * mib, 32 * mib} {
		synctest.Test(t, func(t *testing.T) {
			requests := NewLimiter(128 * mib)
			limits := limitsBeside(requests)
			var all sync.WaitGroup
			for range 200 {
				all.Go(func() {
					buffer := limits.ReserveBuffer(false)
					defer buffer.Release()
					for eighths := 1; eighths <= 8; eighths++ {
						if !buffer.Grow(t.Context(), eighths*size/8) {
							t.Error("a body was refused while it came")
							return
						}
						time.Sleep(time.Second / 8)
					}
					if !buffer.Finish(t.Context(), 4*size) {
						t.Error("a whole body was refused")
					}
					time.Sleep(50 * time.Millisecond)
				})
			}
			for range 1000 {
				request := requests.Reserve()
				if !request.Resize(t.Context(), mib) {
					t.Error("a request was refused")
				}
				time.Sleep(200 * time.Millisecond)
				request.Release()
			}
			all.Wait()
			if requests.Used()+limits.Used() != 0 {
				t.Error("memory was not given back")
			}
		})
	}
}
