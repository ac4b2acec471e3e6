package shell

import "slices"

// maxBatch bounds how many values a slab leaves unused.
const maxBatch = 32

// A slab hands out zero values from batches, which are cheaper than an allocation for each.
type slab[T any] struct {
	spare []T
	taken int
}

func (s *slab[T]) take(count int) []T {
	if count > len(s.spare) {
		batch := slices.Grow([]T(nil), count+min(s.taken/4, maxBatch))
		s.spare = batch[:cap(batch)] // with what the allocator rounded up
	}
	values := s.spare[:count:count]
	s.spare = s.spare[count:]
	s.taken += count
	return values
}
