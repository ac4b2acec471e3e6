package cohere

import (
	"fmt"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// deltaKey has the piece of a call in the first version's stream.
const deltaKey = "tool_call_delta"

// ReplacePieces implements wire.PieceWriter.
func (Chat) ReplacePieces(event stream.Event, data wire.Value, standIns *wire.StandIns) ([]stream.Event, bool) {
	if delta := wire.At(data, deltaKey); delta.IsObject() {
		return replaceDelta(event, data, standIns)
	}
	slot := wire.Slot{Index: wire.Index(wire.At(data, "index"))}
	kind := wire.At(data, "type").Text()
	if kind != "tool-call-start" {
		return nil, kind == "tool-call-delta" && standIns.At(slot) != nil
	}
	entry := wire.At(data, "delta", "message", "tool_calls")
	standIn := standIns.Begin(slot, wire.At(entry, "id").Text())
	if standIn == nil {
		return nil, false
	}
	function := wire.Renamed(wire.At(entry, "function"), wire.Set("arguments", `""`))
	start := wire.WithAt(data, []string{"delta", "message", "tool_calls"}, wire.Set("function", function))
	piece := fmt.Sprintf(`"index":%d,"delta":{"message":{"tool_calls":{"function":{"arguments":%s}}}}`, slot.Index, standIn.Quoted())
	return append(wire.Rewritten(event, start), wire.Sibling(event, kind, "tool-call-delta", piece)), true
}

func replaceDelta(event stream.Event, data wire.Value, standIns *wire.StandIns) ([]stream.Event, bool) {
	delta := wire.At(data, deltaKey)
	if wire.IsBlank(wire.At(delta, "name"), wire.At(delta, "parameters")) {
		return nil, false
	}
	slot := wire.Slot{Series: deltaKey, Index: wire.Index(wire.At(delta, "index"))}
	id := wire.At(delta, "id").Text()
	if !standIns.Begins(slot, id) {
		return nil, standIns.At(slot) != nil
	}
	standIn := standIns.Begin(slot, id)
	if standIn == nil {
		return nil, false
	}
	whole := wire.Renamed(delta, wire.Set("parameters", standIn.Quoted()))
	return wire.Rewritten(event, wire.With(data, wire.Set(deltaKey, whole))), true
}
