package gemini

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// writeFunctionCall leaves the part around the call alone, and so its thought signature.
func writeFunctionCall(call wire.Value, standIn *wire.StandIn) string {
	return wire.Renamed(call, wire.Set("args", standIn.Arguments),
		wire.Remove("partialArgs"), wire.Remove("partial_args"), wire.Remove("willContinue"), wire.Remove("will_continue"))
}

func writeStep(step wire.Value, standIn *wire.StandIn) string { return standIn.In(step, "arguments") }

// ReplacePieces implements wire.PieceWriter, for calls with "partialArgs". The
// first part of such a call becomes the whole stand-in.
func (GenerateContent) ReplacePieces(event stream.Event, data wire.Value, standIns *wire.StandIns) ([]stream.Event, bool) {
	candidates, isChanged := wire.EditEach(wire.At(data, "candidates"), func(index int, candidate wire.Value) (string, bool) {
		if position := wire.At(candidate, "index"); position.Present() {
			index = wire.Index(position)
		}
		parts, isChanged := wire.EditEach(wire.At(candidate, "content", "parts"), func(_ int, part wire.Value) (string, bool) {
			return replacePart(part, wire.Slot{Index: index}, standIns)
		})
		return wire.WithAt(candidate, []string{"content"}, wire.Set("parts", parts)), isChanged
	})
	if !isChanged {
		return nil, false
	}
	return wire.Rewritten(event, wire.With(data, wire.Set("candidates", candidates))), true
}

func replacePart(part wire.Value, slot wire.Slot, standIns *wire.StandIns) (string, bool) {
	var cursor wire.Cursor
	call, key := cursor.EitherKey(part, "functionCall", "function_call")
	continues := cursor.Either(call, "willContinue", "will_continue").Raw == "true"
	isFirst := standIns.Begins(slot, "")
	isWhole := isFirst && !continues && !cursor.Either(call, "partialArgs", "partial_args").Present()
	if !call.IsObject() || isWhole {
		return "", false
	}
	if isFirst {
		standIns.Begin(slot, "")
	}
	standIn := standIns.At(slot)
	if !continues {
		standIns.End(slot)
	}
	switch {
	case standIn == nil:
		return "", false
	case isFirst:
		return wire.With(part, wire.Set(key, writeFunctionCall(call, standIn))), true
	default: // the part may have a signature, and a candidate needs some part
		return wire.With(part, wire.Remove(key), wire.Set("text", `""`)), true
	}
}

// ReplacePieces implements wire.PieceWriter. The stand-in's arguments come where the call's came first.
func (Interactions) ReplacePieces(event stream.Event, data wire.Value, standIns *wire.StandIns) ([]stream.Event, bool) {
	slot := wire.Slot{Index: wire.Index(wire.At(data, "index"))}
	if wire.At(data, "step", "type").Text() == "function_call" {
		return replaceStepStart(event, data, standIns.Begin(slot, wire.At(data, "step", "id").Text()))
	}
	standIn := standIns.At(slot)
	if standIn == nil {
		return nil, false
	}
	kind := wire.At(data, "event_type").Text()
	if strings.HasSuffix(kind, ".stop") {
		standIns.End(slot)
		return append(missingPiece(event, slot, standIn), event), !standIn.HasPiece
	}
	deltaType := wire.At(data, "delta", "type").Text()
	if deltaType != "arguments_delta" && deltaType != "arguments" {
		return nil, false
	}
	if standIn.HasPiece {
		return nil, true
	}
	standIn.HasPiece = true
	key := "arguments"
	if wire.At(data, "delta", "partial_arguments").Present() {
		key = "partial_arguments"
	}
	return wire.Rewritten(event, wire.WithAt(data, []string{"delta"}, wire.Set(key, standIn.Quoted()))), true
}

func replaceStepStart(event stream.Event, data wire.Value, standIn *wire.StandIn) ([]stream.Event, bool) {
	if standIn == nil {
		return nil, false
	}
	step := wire.At(data, "step")
	replaced := wire.Renamed(step)
	if !wire.IsPlaceholder(wire.ArgumentText(wire.At(step, "arguments"))) {
		replaced = writeStep(step, standIn)
		standIn.HasPiece = true
	}
	return wire.Rewritten(event, wire.With(data, wire.Set("step", replaced))), true
}

// missingPiece gives the stand-in its arguments ahead of a stop, where the call had none.
func missingPiece(stop stream.Event, slot wire.Slot, standIn *wire.StandIn) []stream.Event {
	const format = `{"event_type":"step.delta","index":%d,"delta":{"type":"arguments_delta","arguments":%s}}`
	name := strings.Replace(stop.Name, ".stop", ".delta", 1)
	return []stream.Event{wire.Eventf(name, format, slot.Index, standIn.Quoted())}
}

// TextAhead implements wire.TextWriter.
func (GenerateContent) TextAhead(data wire.Value, _ int, quoted string) []stream.Event {
	if !wire.At(data, "candidates").Present() {
		return nil
	}
	return []stream.Event{{Data: `{"candidates":[{"content":{"role":"model","parts":[{"text":` + quoted + `}]}}]}`}}
}
