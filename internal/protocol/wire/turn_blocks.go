package wire

import (
	"maps"
	"slices"

	"toolgate.example/toolgate/internal/stream"
)

const maxOpenBlocks = 128

// A BlockTurn is the part of a [Turn] that follows a message of numbered blocks.
type BlockTurn struct {
	HasStarted bool // the message has been opened
	HasText    bool
	HasCalled  bool
	Next       int // the index for a new block

	open map[int]bool // true for a call
}

// Start notes that a block is open, and reports whether the turn can still be followed.
func (t *BlockTurn) Start(index int, isCall bool) bool {
	if t.open == nil {
		t.open = map[int]bool{}
	}
	t.open[index] = t.open[index] || isCall
	t.HasCalled = t.HasCalled || isCall
	t.Next = max(t.Next, index+1)
	return len(t.open) <= maxOpenBlocks
}

// Stop notes that a block is closed.
func (t *BlockTurn) Stop(index int) { delete(t.open, index) }

// NoteText notes a member that may hold some of the assistant's text.
func (t *BlockTurn) NoteText(text Value) {
	t.HasText = t.HasText || text.Text() != ""
}

// Copy returns a BlockTurn that shares nothing with this one.
func (t *BlockTurn) Copy() BlockTurn {
	clone := *t
	clone.open = maps.Clone(t.open)
	return clone
}

// Ending opens the message if need be, stops the open blocks, and adds the
// rest. It returns nil if a call is open.
func (t *BlockTurn) Ending(opening stream.Event, stop func(index int) stream.Event, rest ...stream.Event) []stream.Event {
	var events []stream.Event
	if !t.HasStarted {
		events = append(events, opening)
	}
	for _, index := range slices.Sorted(maps.Keys(t.open)) {
		if t.open[index] {
			return nil
		}
		events = append(events, stop(index))
	}
	return append(events, rest...)
}

// StopReason chooses between a vendor's two words for a normal end.
func (t *BlockTurn) StopReason(plain, withCalls string) string {
	if t.HasCalled {
		return withCalls
	}
	return plain
}
