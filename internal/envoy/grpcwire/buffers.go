package grpcwire

import (
	"math/bits"
	"sync"

	"google.golang.org/grpc/mem"
)

// Buffers hold what gRPC receives. Its own pool zeroes each one on every use,
// and gives a whole MiB to anything over 32 KiB.
var Buffers mem.BufferPool = new(bufferPool)

// maxPooled is the largest buffer that is kept for reuse. No limit counts one
// that lies in the pool, nor the capacity that its class adds.
const maxPooled = 2 << 20

// A bufferPool has four sizes between one power of two and the next.
type bufferPool [4 * 32]sync.Pool

// sizeClass rounds a length up to the capacity that serves it.
func sizeClass(length int) (class, capacity int) {
	last := max(length, 256) - 1
	shift := bits.Len(uint(last)) - 3
	leading := last >> shift // its first three bits, so 4 to 7
	return 4*shift + leading - 4, (leading + 1) << shift
}

func (p *bufferPool) Get(length int) *[]byte {
	if length > maxPooled {
		return new(make([]byte, length))
	}
	class, capacity := sizeClass(length)
	buffer, ok := p[class].Get().(*[]byte)
	if !ok {
		return new(make([]byte, length, capacity))
	}
	*buffer = (*buffer)[:length]
	return buffer
}

func (p *bufferPool) Put(buffer *[]byte) {
	class, capacity := sizeClass(cap(*buffer))
	if capacity == cap(*buffer) && capacity <= maxPooled {
		p[class].Put(buffer)
	}
}
