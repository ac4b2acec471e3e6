package proxy

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestAWatchdogActsWhenATimerWould(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const timeout = 10*time.Second + time.Millisecond
		random := rand.New(rand.NewPCG(1, 2))
		var acted, fired atomic.Int64
		dog := watchdog{timeout: timeout, act: func() { acted.Add(time.Now().UnixMilli()) }}
		timer := time.AfterFunc(timeout, func() { fired.Add(time.Now().UnixMilli()) })
		dog.start()
		for step := range 2000 {
			time.Sleep(time.Duration(random.IntN(15)) * time.Second)
			if acted.Load() != fired.Load() {
				t.Fatalf("they differ at step %d", step)
			}
			if random.IntN(3) == 0 {
				dog.stop()
				timer.Stop()
			} else {
				dog.start()
				timer.Reset(timeout)
			}
		}
		dog.close()
		dog.start()
		timer.Stop()
		time.Sleep(time.Hour)
		if fired.Load() == 0 || acted.Load() != fired.Load() {
			t.Error("it never acted, or did so once it was closed")
		}
	})
}
