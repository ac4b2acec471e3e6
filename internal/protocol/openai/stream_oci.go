package openai

import "toolgate.example/toolgate/internal/protocol/wire"

// kindOCI keeps OCI's pieces apart from those of Chat.
const kindOCI = "toolCalls"

// readOCI reads a whole answer of OCI's chat API. Its generic form has choices, and its Cohere forms have none.
func (r *callReader) readOCI(response wire.Value) {
	if !response.Present() {
		return
	}
	messages := []wire.Value{response, r.Get(response, "message")}
	for _, choice := range r.Get(response, "choices").Objects() {
		messages = append(messages, r.Get(choice, "message"))
	}
	for _, message := range messages {
		r.readOCICalls(r.Get(message, "toolCalls"))
	}
}

func (r *callReader) readOCICalls(calls wire.Value) {
	for _, entry := range calls.Objects() {
		if r.Get(entry, "arguments").Present() {
			r.ProposeFunction(entry)
		} else {
			r.ProposeToolCall(entry)
		}
	}
}

// readOCIEvent reads an event of OCI's streams, which is one choice with no
// wrapper. Its message brings calls in pieces, and Cohere's first form brings them whole.
func (r *callReader) readOCIEvent(answer *wire.Answer) {
	if answer.IsNested() {
		return
	}
	r.readOCICalls(answer.Member("toolCalls"))
	pieces := r.Get(answer.Member("message"), "toolCalls")
	if !pieces.Present() && !r.hasOCIPieces {
		return
	}
	r.hasOCIPieces = true
	position := r.Get(answer.Object, "index")
	r.CheckIndex(position)
	choice := wire.Index(position)
	for _, entry := range pieces.Objects() {
		call := entry
		if function := r.Get(entry, "function"); function.Present() {
			call = function
		}
		if r.Get(call, "parameters").Present() {
			r.ProposeToolCall(call)
		} else {
			r.chat.addPiece(choice, kindOCI, answer.Label(""), entry, call)
		}
	}
	if r.Get(answer.Object, "finishReason").Text() != "" {
		r.chat.finishChoice(choice)
	}
}
