package grpcwire

import (
	"slices"
	"testing"
)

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
