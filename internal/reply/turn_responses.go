package reply

import (
	"cmp"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/strictjson"
)

// The last event of a Responses stream repeats the whole output, so the output
// has to be kept. These bound it.
const (
	maxKeptOutput = 4 << 20
	maxKeptPieces = 4096 // items and parts
)

type responsesTurn struct {
	response     strictjson.Value
	items        []*outputItem
	sequence     int
	kept, pieces int
	ending       []dialect.Event
}

type outputItem struct {
	value strictjson.Value
	done  bool
	parts []*outputPart // until it is done
}

type outputPart struct {
	value          strictjson.Value
	inSummary      bool
	text           []byte
	textDone, done bool
}

func (t *responsesTurn) sent(name string, data strictjson.Value) bool {
	if sequence := at(data, "sequence_number"); sequence.Present() {
		t.sequence = number(sequence) + 1
	}
	index := number(at(data, "output_index"))
	switch kind := strings.TrimPrefix(cmp.Or(at(data, "type").Text(), name), "response."); kind {
	case "created", "queued", "in_progress":
		t.response = detached(at(data, "response"))
	case "completed", "incomplete", "failed":
		return false
	case "output_item.added", "output_item.done":
		if index > len(t.items) {
			return false // A resumed stream: its start is unknown.
		}
		if index == len(t.items) {
			t.items = append(t.items, nil)
			t.pieces++
		}
		t.items[index] = &outputItem{value: t.keep(at(data, "item")), done: kind == "output_item.done"}
	default:
		if index < len(t.items) {
			t.sentPart(t.items[index], kind, data)
		}
	}
	return t.kept <= maxKeptOutput && t.pieces <= maxKeptPieces
}

func (t *responsesTurn) keep(v strictjson.Value) strictjson.Value {
	t.kept += len(v.Raw)
	return detached(v)
}

// sentPart follows the item's latest part: they come one after another.
func (t *responsesTurn) sentPart(item *outputItem, kind string, data strictjson.Value) {
	if kind == "content_part.added" || kind == "reasoning_summary_part.added" {
		item.parts = append(item.parts, &outputPart{value: t.keep(at(data, "part")), inSummary: kind != "content_part.added"})
		t.pieces++
	}
	if len(item.parts) == 0 {
		return
	}
	switch part := item.parts[len(item.parts)-1]; kind {
	case part.textEvent() + ".delta":
		delta := at(data, "delta").Text()
		part.text = append(part.text, delta...)
		t.kept += len(delta)
	case part.textEvent() + ".done":
		part.textDone = true
	case "content_part.done", "reasoning_summary_part.done":
		part.value = t.keep(at(data, "part"))
		part.text = nil
		part.done = true
	}
}

func (p *outputPart) textEvent() string {
	if p.inSummary {
		return "reasoning_summary_text"
	}
	return at(p.value, "type").Text()
}
