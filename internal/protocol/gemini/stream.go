package gemini

import (
	"maps"
	"slices"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// NewStream implements wire.ResponseProtocol.
func (Protocol) NewStream(setup wire.StreamSetup) wire.Stream {
	reader := &callReader{Assembler: setup.Assembler, steps: wire.NewBlocks(setup.Assembler), isTurn: setup.Client.Offers}
	return wire.Stream{Calls: reader, Format: GenerateContent{}}
}

// A callReader finds the calls in generateContent, its batches, and Interactions.
type callReader struct {
	*wire.Assembler
	partials map[int]*partialCall // those that are open, by candidate
	steps    wire.Blocks
	isTurn   bool // the request offers tools, so this is no batch's results
}

func (r *callReader) Read(answer *wire.Answer) {
	if candidates := answer.Member("candidates"); candidates.Present() {
		r.Format = GenerateContent{}
		if r.isTurn && answer.IsNested() {
			r.Format = CodeAssist{}
		}
		r.readCandidates(candidates)
	}
	answer.ReadNested(answer.Member("inlinedResponses")) // a batch's results
	r.readInteraction(answer)
}

func (r *callReader) End() {
	r.steps.FinishAll()
	for _, candidate := range slices.Sorted(maps.Keys(r.partials)) {
		r.finishPartial(candidate)
	}
}

func (r *callReader) readCandidates(list wire.Value) {
	for index, candidate := range list.Objects() {
		if position := r.Get(candidate, "index"); position.Present() {
			index = wire.Index(position)
		}
		for _, part := range r.Get(r.Get(candidate, "content"), "parts").Objects() {
			if call := r.Either(part, "functionCall", "function_call"); call.IsObject() {
				r.readFunctionCall(index, call.Indexed())
			}
		}
	}
}

// readFunctionCall reads a whole call, or one part of a call that has "partialArgs".
func (r *callReader) readFunctionCall(candidate int, call wire.Value) {
	name := r.Name(call, "name")
	arguments := r.Get(call, "args")
	pieces := r.Either(call, "partialArgs", "partial_args")
	continues := r.continues(call)

	if open := r.partials[candidate]; open != nil && open.isEndedBy(name.Text(), arguments) {
		r.finishPartial(candidate)
	}
	isWhole := r.partials[candidate] == nil && !continues && !pieces.Present()
	if isWhole {
		if !wire.IsBlank(name, arguments) {
			r.FromWhole(call, writeFunctionCall)
			r.ProposeJSON("", name.Text(), arguments)
		}
		return
	}
	open := r.partial(candidate, name.Text())
	if !wire.IsPlaceholder(wire.ArgumentText(arguments)) { // a client that knows no partialArgs takes these alone
		r.From(wire.Origin{})
		r.ProposeJSON("", open.name, arguments)
	}
	for key, member := range arguments.Members() {
		r.setValue(open, r.member(open, &open.root, key), member, false)
	}
	for _, piece := range pieces.Objects() {
		r.readPartialArgument(open, piece.Indexed())
	}
	if !continues {
		r.finishPartial(candidate)
	}
}

func (r *callReader) continues(object wire.Value) bool {
	return r.Either(object, "willContinue", "will_continue").Raw == "true"
}
