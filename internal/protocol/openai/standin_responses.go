package openai

import (
	"cmp"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

func writeItem(item wire.Value, standIn *wire.StandIn) string {
	return standInItem(item, standIn.Quoted())
}

// standInItem keeps an item's type where it can, since the API expects an id's
// prefix to match it. Only a call to a vendor's tool has no name to change.
func standInItem(item wire.Value, quoted string) string {
	switch wire.At(item, "type").Text() {
	case "function_call":
		return wire.Renamed(item, wire.Set("arguments", quoted), wire.Remove("namespace"))
	case "custom_tool_call":
		return wire.Renamed(item, wire.Set("input", quoted), wire.Remove("namespace"))
	}
	id := wire.At(item, "id").Raw
	return wire.Renamed(wire.Value{},
		wire.Set("type", `"function_call"`),
		wire.Set("id", id),
		wire.Set("call_id", cmp.Or(wire.At(item, "call_id").Raw, id)),
		wire.Set("status", wire.At(item, "status").Raw),
		wire.Set("arguments", quoted),
	)
}

// ReplacePieces implements wire.PieceWriter.
func (Responses) ReplacePieces(event stream.Event, data wire.Value, standIns *wire.StandIns) ([]stream.Event, bool) {
	kind := wire.At(data, "type").Text()
	item := wire.At(data, "item")
	slot := wire.Slot{Index: wire.Index(wire.At(data, "output_index"))}
	if !strings.HasSuffix(wire.At(item, "type").Text(), "_call") {
		standIn := standIns.At(slot)
		isPiece := isArgumentsEvent(kind) || isActionEvent(kind)
		if standIn == nil || !isPiece {
			return nil, false
		}
		return replaceArguments(event, data, standIn), true
	}
	id := cmp.Or(wire.At(item, "call_id").Text(), wire.At(item, "id").Text())
	isStart := kind == "response.output_item.added"
	if isStart || standIns.Begins(slot, id) {
		standIns.Begin(slot, id)
	}
	standIn := standIns.At(slot)
	if standIn == nil {
		return nil, false
	}
	arguments := standIn.Quoted()
	if isStart {
		arguments = `""`
	}
	return wire.Rewritten(event, wire.With(data, wire.Set("item", standInItem(item, arguments)))), true
}

// replaceArguments gives the stand-in's arguments in the first delta and the first "done", and drops the rest.
func replaceArguments(event stream.Event, data wire.Value, standIn *wire.StandIn) []stream.Event {
	kind := wire.At(data, "type").Text()
	stem := "response.function_call_arguments"
	key := "arguments"
	if strings.HasPrefix(kind, "response.custom_tool_call_input.") {
		stem = "response.custom_tool_call_input"
		key = "input"
	}
	members := []wire.Member{
		wire.Set("sequence_number", wire.At(data, "sequence_number").Raw),
		wire.Set("item_id", wire.At(data, "item_id").Raw),
		wire.Set("output_index", wire.At(data, "output_index").Raw),
	}
	var newKind string
	switch {
	case standIn.HasWhole:
		return nil
	case strings.HasSuffix(kind, ".delta") && !standIn.HasPiece:
		standIn.HasPiece = true
		newKind = stem + ".delta"
		members = append(members, wire.Set("delta", standIn.Quoted()))
	case strings.HasSuffix(kind, ".done"):
		standIn.HasWhole = true
		newKind = stem + ".done"
		members = append(members, wire.Set("name", wire.QuotedStandInName), wire.Set(key, standIn.Quoted()))
	default:
		return nil
	}
	if event.Name == kind {
		event.Name = newKind
	}
	return wire.Rewritten(event, wire.With(wire.Value{Raw: `{"type":` + strictjson.Quote(newKind) + "}"}, members...))
}

// TextAhead implements wire.TextWriter. The text follows the last item, so that no index changes.
func (Responses) TextAhead(data wire.Value, index int, quoted string) []stream.Event {
	if wire.At(data, "type").Text() != "response.completed" {
		return nil
	}
	ending := responsesEnding{sequence: wire.Number(wire.At(data, "sequence_number"))}
	ending.say(index, quoted)
	return ending.events
}
