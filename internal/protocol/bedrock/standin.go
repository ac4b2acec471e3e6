package bedrock

import (
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

func writeToolUse(use wire.Value, standIn *wire.StandIn) string { return standIn.In(use, "input") }

// ReplacePieces implements wire.PieceWriter.
func (Converse) ReplacePieces(event stream.Event, data wire.Value, standIns *wire.StandIns) ([]stream.Event, bool) {
	slot := wire.Slot{Index: wire.Index(wire.At(data, "contentBlockIndex"))}
	use := wire.At(data, "start", "toolUse")
	if !use.IsObject() {
		return nil, wire.At(data, "delta", "toolUse").Present() && standIns.At(slot) != nil
	}
	standIn := standIns.Begin(slot, wire.At(use, "toolUseId").Text())
	if standIn == nil {
		return nil, false
	}
	start := wire.Rewritten(event, wire.WithAt(data, []string{"start"}, wire.Set("toolUse", wire.Renamed(use))))
	const piece = `{"contentBlockIndex":%d,"delta":{"toolUse":{"input":%s}}}`
	return append(start, wire.Eventf("contentBlockDelta", piece, slot.Index, standIn.Quoted())), true
}
