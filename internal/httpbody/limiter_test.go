package httpbody

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

const mib = 1 << 20

func TestALargeBodyWaitsForMemoryAndASmallOneDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := NewLimiter(10 * mib)
		first := limit.Reserve()
		second := limit.Reserve()
		small := limit.Reserve()
		if !first.Resize(t.Context(), 50*mib) || !small.Resize(t.Context(), Free) || limit.Used() != 10*mib {
			t.Fatalf("%d bytes are in use", limit.Used())
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if second.Resize(ctx, mib) || ctx.Err() != nil {
			t.Error("there was memory, or no time was left for the answer")
		}
		time.AfterFunc(time.Second, func() { first.Resize(t.Context(), 9*mib) })
		if !second.Resize(t.Context(), mib) {
			t.Error("the memory that was given back was not given out")
		}
		synctest.Wait()
		first.Release()
		if limit.Used() != mib {
			t.Errorf("%d bytes are in use", limit.Used())
		}
	})
}
