package inflight

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

const mib = 1 << 20

func TestALargeBodyWaitsForRoomAndASmallOneDoesNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limit := NewLimit(10 * mib)
		first := limit.Room()
		second := limit.Room()
		small := limit.Room()
		if !first.Resize(t.Context(), 50*mib) || !small.Resize(t.Context(), Free) || limit.Used() != 10*mib {
			t.Fatalf("%d bytes are in use", limit.Used())
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if second.Resize(ctx, mib) || ctx.Err() != nil {
			t.Error("there was room, or no time was left for the answer")
		}
		time.AfterFunc(time.Second, func() { first.Resize(t.Context(), 9*mib) })
		if !second.Resize(t.Context(), mib) {
			t.Error("the room that was given back was not given out")
		}
		synctest.Wait()
		first.Leave()
		if limit.Used() != mib {
			t.Errorf("%d bytes are in use", limit.Used())
		}
	})
}

func TestABufferFitsAndWastesLittle(t *testing.T) {
	var capacities []int
	for length := 1; length < 1<<31; length += 1 + length/50 {
		class, capacity := sizeClass(length)
		if again, _ := sizeClass(capacity); capacity < length || capacity > max(256, length+length/4) || again != class || class >= len(bufferPool{}) {
			t.Fatalf("%d bytes get class %d, of %d", length, class, capacity)
		}
		capacities = slices.Grow(capacities, class+1)[:class+1]
		if capacities[class] != 0 && capacities[class] != capacity {
			t.Fatalf("class %d has two capacities", class)
		}
		capacities[class] = capacity
	}
}
