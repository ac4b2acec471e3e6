package httpbody

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestOnlySoManyBodiesWait(t *testing.T) {
	for bodies, want := range map[int]int32{512: 0, 5120: 5120 - 512} {
		synctest.Test(t, func(t *testing.T) {
			limit := NewLimiter(mib)
			first := limit.Reserve()
			first.Resize(t.Context(), mib)
			var refused atomic.Int32
			var all sync.WaitGroup
			for range bodies {
				all.Go(func() {
					reservation := limit.Reserve()
					defer reservation.Release()
					if !reservation.Resize(t.Context(), mib) {
						refused.Add(1)
					}
				})
			}
			synctest.Wait()
			atOnce := refused.Load()
			first.Release()
			all.Wait()
			if atOnce != want || refused.Load() != want {
				t.Errorf("of %d, %d were refused at once and %d in all", bodies, atOnce, refused.Load())
			}
		})
	}
}
