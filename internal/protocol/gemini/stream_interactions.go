package gemini

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// readInteraction reads the Interactions API, whole or streamed.
func (r *callReader) readInteraction(answer *wire.Answer) {
	answer.ReadNested(answer.Member("interaction"))
	for _, key := range [...]string{"steps", "outputs"} { // the second is from its first version
		list := answer.Member(key)
		r.readWholeSteps(list)
		if list.IsObject() {
			answer.ReadNested(list)
		}
	}
	if !answer.MayBePiece("step", "delta") {
		return
	}
	kind := r.Get(answer.Object, "event_type").Text()
	family, _, _ := strings.Cut(kind, ".")
	if family == "step" || family == "content" || family == "interaction" {
		r.readStepEvent(kind, answer)
	}
}

func (r *callReader) readWholeSteps(list wire.Value) {
	for _, step := range list.Objects() {
		if item, isCall := r.ReadItem(step); isCall {
			r.Format = Interactions{}
			r.From(wire.Origin{ID: item.ID, Object: step, Write: writeStep})
			r.ProposeItem(&item)
		}
	}
}

func (r *callReader) readStepEvent(kind string, answer *wire.Answer) {
	r.Format = Interactions{}
	index := wire.Index(r.Get(answer.Object, "index"))

	step := r.Get(answer.Object, "step")
	stepType := r.Get(step, "type").Text()
	switch {
	case stepType == "function_call":
		r.steps.Begin(index, r.Get(step, "id").Text(), r.Name(step, "name").Text(), r.Get(step, "arguments"))
	case strings.HasSuffix(stepType, "_call"):
		r.steps.BeginHosted(index)
	}

	delta := r.Get(answer.Object, "delta")
	switch r.Get(delta, "type").Text() {
	case "arguments_delta", "arguments":
		piece := wire.ArgumentText(r.Get(delta, "arguments")) + r.Get(delta, "partial_arguments").Text()
		r.steps.Add(index, answer.Label(kind), "", piece)
	case "function_call":
		id := r.Get(delta, "id").Text()
		r.From(wire.Origin{ID: id, Object: delta, Write: writeStep})
		r.ProposeJSON(id, r.Name(delta, "name").Text(), r.Get(delta, "arguments"))
	}

	if strings.HasSuffix(kind, ".stop") {
		r.steps.Finish(index)
	}
}
