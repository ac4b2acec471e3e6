package openai

import (
	"cmp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// The last event of a Responses stream repeats the whole output, so the output
// has to be kept. These bound it.
const (
	maxKeptOutput = 4 << 20
	maxKeptPieces = 4096 // items and parts
)

type responsesTurn struct {
	response wire.Value
	items    []sentItem
	sequence int // the number of the next event
	hasText  bool

	keptBytes  int
	keptPieces int
}

// A sentItem is an item of the output, as far as the client has it.
type sentItem struct {
	value  wire.Value
	isDone bool
	parts  []sentPart // until it is done
}

// A sentPart is a part of an item's content or summary.
type sentPart struct {
	value      wire.Value
	inSummary  bool
	text       []byte
	isTextDone bool
	isDone     bool
}

// Clone shares the parts' text: the copy only appends to it, and only one of the two goes on.
func (t *responsesTurn) Clone() wire.Turn {
	clone := *t
	clone.items = slices.Clone(t.items)
	for i := range clone.items {
		clone.items[i].parts = slices.Clone(clone.items[i].parts)
	}
	return &clone
}

func (t *responsesTurn) Follow(name string, event wire.Value) bool {
	if sequence := wire.At(event, "sequence_number"); sequence.Present() {
		t.sequence = wire.Number(sequence) + 1
	}
	index := wire.Number(wire.At(event, "output_index"))
	kind := strings.TrimPrefix(cmp.Or(wire.At(event, "type").Text(), name), "response.")
	switch kind {
	case "created", "queued", "in_progress":
		t.response = wire.Detached(wire.At(event, "response"))
	case "completed", "incomplete", "failed":
		return false
	case "output_item.added", "output_item.done":
		if index > len(t.items) {
			return false // The stream was resumed, so its start is unknown.
		}
		t.setItem(index, wire.At(event, "item"), kind == "output_item.done")
	default:
		if index < len(t.items) {
			t.followPart(&t.items[index], kind, event)
		}
	}
	return t.keptBytes <= maxKeptOutput && t.keptPieces <= maxKeptPieces
}

func (t *responsesTurn) setItem(index int, item wire.Value, isDone bool) {
	if index == len(t.items) {
		t.items = append(t.items, sentItem{})
		t.keptPieces++
	}
	t.items[index] = sentItem{value: t.keep(item), isDone: isDone}
	t.hasText = t.hasText || isMessageWithText(item)
}

func (t *responsesTurn) keep(value wire.Value) wire.Value {
	t.keptBytes += len(value.Raw)
	return wire.Detached(value)
}

// followPart follows an item's latest part: they come one after another.
func (t *responsesTurn) followPart(item *sentItem, kind string, event wire.Value) {
	t.hasText = t.hasText || kind == "output_text.delta"
	opensSummary := kind == "reasoning_summary_part.added"
	if opensSummary || kind == "content_part.added" {
		item.parts = append(item.parts, sentPart{value: t.keep(wire.At(event, "part")), inSummary: opensSummary})
		t.keptPieces++
	}
	if len(item.parts) == 0 {
		return
	}
	part := &item.parts[len(item.parts)-1]
	switch kind {
	case part.textEvent() + ".delta":
		delta := wire.At(event, "delta").Text()
		part.text = append(part.text, delta...)
		t.keptBytes += len(delta)
	case part.textEvent() + ".done":
		part.isTextDone = true
	case "content_part.done", "reasoning_summary_part.done":
		part.value = t.keep(wire.At(event, "part"))
		part.text = nil
		part.isDone = true
	}
}

// textEvent is the stem of the names of the events that bring the part's text.
func (p *sentPart) textEvent() string {
	if p.inSummary {
		return "reasoning_summary_text"
	}
	return wire.At(p.value, "type").Text()
}
