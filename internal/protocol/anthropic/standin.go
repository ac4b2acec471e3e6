package anthropic

import (
	"fmt"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

func writeToolUse(block wire.Value, standIn *wire.StandIn) string {
	return standInBlock(block, standIn.Arguments)
}

func standInBlock(block wire.Value, input string) string {
	return wire.Renamed(block, wire.Set("input", input), wire.Remove("toolset_name"))
}

// ReplacePieces implements wire.PieceWriter.
func (Messages) ReplacePieces(event stream.Event, data wire.Value, standIns *wire.StandIns) ([]stream.Event, bool) {
	slot := wire.Slot{Index: wire.Index(wire.At(data, "index"))}
	block := wire.At(data, "content_block")
	if !block.IsObject() {
		return nil, wire.At(data, "delta", "partial_json").Present() && standIns.At(slot) != nil
	}
	if wire.At(block, "type").Text() != "tool_use" {
		standIns.End(slot)
		return nil, false
	}
	standIn := standIns.Begin(slot, wire.At(block, "id").Text())
	if standIn == nil {
		return nil, false
	}
	start := wire.Rewritten(event, wire.With(data, wire.Set("content_block", standInBlock(block, "{}"))))
	piece := fmt.Sprintf(`"index":%d,"delta":{"type":"input_json_delta","partial_json":%s}`, slot.Index, standIn.Quoted())
	return append(start, wire.Sibling(event, "content_block_start", "content_block_delta", piece)), true
}

// TextAhead implements wire.TextWriter. The text follows the last block, so that no index changes.
func (Messages) TextAhead(data wire.Value, index int, quoted string) []stream.Event {
	if wire.At(data, "type").Text() != "message_delta" {
		return nil
	}
	return textEvents(index, quoted)
}
