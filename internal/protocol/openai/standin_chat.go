package openai

import (
	"strconv"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
)

// ReplacePieces implements wire.PieceWriter. A call's first piece becomes the
// whole stand-in. Its other pieces go, and so do the chunks that held nothing else.
func (Chat) ReplacePieces(event stream.Event, data wire.Value, standIns *wire.StandIns) ([]stream.Event, bool) {
	choices, isChanged := wire.EditEach(wire.At(data, "choices"), func(_ int, choice wire.Value) (string, bool) {
		return replaceInChoice(choice, standIns)
	})
	if !isChanged {
		return nil, false
	}
	if saysNothing(wire.Value{Raw: choices}) && !wire.At(data, "usage").Present() {
		return nil, true
	}
	return wire.Rewritten(event, wire.With(data, wire.Set("choices", choices))), true
}

func saysNothing(choices wire.Value) bool {
	for _, choice := range choices.Objects() {
		if wire.At(choice, "delta").Raw != "{}" || wire.At(choice, "finish_reason").Present() {
			return false
		}
	}
	return true
}

func replaceInChoice(choice wire.Value, standIns *wire.StandIns) (string, bool) {
	pieces := choicePieces{standIns: standIns, choice: wire.Index(wire.At(choice, "index"))}
	delta := wire.At(choice, "delta")
	var changes []wire.Member
	if entries, isChanged := wire.EditEach(wire.At(delta, "tool_calls"), pieces.replaceEntry); isChanged {
		if entries == wire.Array() {
			entries = ""
		}
		changes = append(changes, wire.Set("tool_calls", entries))
	}
	if call, isChanged := pieces.replace(kindLegacy, wire.Value{}, wire.At(delta, kindLegacy)); isChanged {
		changes = append(changes, wire.Set(kindLegacy, call))
	}
	if changes == nil {
		return "", false
	}
	// Log probabilities spell the arguments out, and some servers mirror the delta in a message.
	inChoice := []wire.Member{wire.Set("delta", wire.With(delta, changes...)), wire.Remove("logprobs")}
	message := wire.At(choice, "message")
	if message.IsObject() && wire.At(message, "tool_calls").Raw == wire.At(delta, "tool_calls").Raw {
		inChoice = append(inChoice, wire.Set("message", wire.With(message, changes...)))
	}
	return wire.With(choice, inChoice...), true
}

// choicePieces replaces the pieces of one choice's calls.
type choicePieces struct {
	standIns *wire.StandIns
	choice   int
}

func (p choicePieces) replaceEntry(_ int, entry wire.Value) (string, bool) {
	for _, kind := range [...]string{kindFunction, kindCustom} {
		call, isChanged := p.replace(kind, entry, wire.At(entry, kind))
		if !isChanged {
			continue
		}
		if call == "" && !wire.At(entry, "extra_content").Present() { // where Gemini signs a call
			return "", true
		}
		return wire.With(entry, wire.Set(kind, call)), true
	}
	return "", false
}

// replace takes the index and the id from entry. It returns "" for a piece that goes.
func (p choicePieces) replace(kind string, entry, call wire.Value) (string, bool) {
	key := argumentsKey(kind)
	if wire.IsBlank(wire.At(call, "name"), wire.At(call, key)) {
		return "", false
	}
	slot := wire.Slot{Series: series(kind, p.choice), Index: wire.Index(wire.At(entry, "index"))}
	id := wire.At(entry, "id").Text()
	isUnnamed := wire.At(call, "name").Text() == ""
	if isUnnamed && !p.standIns.Begins(slot, "") { // some servers give each piece a new id
		id = ""
	}
	if !p.standIns.Begins(slot, id) {
		return "", p.standIns.At(slot) != nil
	}
	standIn := p.standIns.Begin(slot, id)
	if standIn == nil {
		return "", false
	}
	return wire.Renamed(call, wire.Set(key, standIn.Quoted())), true
}

// series names one choice's calls of one kind.
func series(kind string, choice int) string { return kind + strconv.Itoa(choice) }

func argumentsKey(kind string) string {
	if kind == kindCustom {
		return "input"
	}
	return "arguments"
}

// TextAhead implements wire.TextWriter.
func (Chat) TextAhead(data wire.Value, _ int, quoted string) []stream.Event {
	if !wire.At(data, "choices").Present() {
		return nil
	}
	choices := `[{"index":0,"delta":{"content":` + quoted + `}}]`
	return []stream.Event{{Data: wire.With(data, wire.Set("choices", choices), wire.Remove("usage"))}}
}
