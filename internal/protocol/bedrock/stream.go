package bedrock

import (
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// converseEvents are the names of ConverseStream's events.
var converseEvents = []string{"messageStart", "contentBlockStart", "contentBlockDelta", "contentBlockStop", "messageStop", "metadata"}

// toolUseKey does not match a model's text that is only this word.
var toolUseKey = regexp.MustCompile(`"toolUse"\s*:`)

// NewStream implements wire.ResponseProtocol.
func (Protocol) NewStream(setup wire.StreamSetup) wire.Stream {
	reader := &callReader{Assembler: setup.Assembler, blocks: wire.NewBlocks(setup.Assembler)}
	return wire.Stream{Envelope: &envelope{}, Calls: reader, Format: Converse{}}
}

// A callReader finds the calls in Converse, whole or streamed, and those that an agent returns.
type callReader struct {
	*wire.Assembler
	blocks wire.Blocks
}

func (r *callReader) Read(answer *wire.Answer) {
	if !answer.IsNested() {
		r.readEvent(answer)
	}
	for _, block := range answer.Member("content").Objects() {
		if use := r.Get(block, "toolUse"); use.IsObject() && !r.isHosted(use) {
			r.Format = Converse{}
			r.FromWhole(use, writeToolUse)
			r.ProposeJSON("", r.Name(use, "name").Text(), r.Get(use, "input"))
		}
	}
	for _, input := range answer.Member("invocationInputs").Objects() {
		r.readAgentCall(input)
	}
}

func (r *callReader) End() { r.blocks.FinishAll() }

func (r *callReader) isHosted(use wire.Value) bool {
	return r.Get(use, "type").Text() == "server_tool_use"
}

// readEvent reads an event of ConverseStream, whose name is in its frame and not in its JSON.
func (r *callReader) readEvent(answer *wire.Answer) {
	event := answer.Object
	name := r.Event.Name
	isNamed := func(known string) bool { return strings.EqualFold(known, name) }
	hasKnownName := name != "" && slices.ContainsFunc(converseEvents, isNamed)
	if !hasKnownName && !r.mayHoldToolUse(answer) {
		return
	}
	if name != "" {
		r.Format = Converse{}
	}
	index := wire.Index(r.Get(event, "contentBlockIndex"))
	if use := r.toolUseIn(event, "start", "contentBlockStart"); use.IsObject() {
		r.begin(index, use)
	}
	piece := r.Get(r.toolUseIn(event, "delta", "contentBlockDelta"), "input")
	r.blocks.Add(index, answer.Label(""), "", wire.ArgumentText(piece))
	if isNamed("contentBlockStop") {
		r.blocks.Finish(index)
	}
}

func (r *callReader) mayHoldToolUse(answer *wire.Answer) bool {
	return answer.MayBePiece("start", "delta") && toolUseKey.MatchString(answer.Object.Raw)
}

func (r *callReader) begin(index int, use wire.Value) {
	if r.isHosted(use) {
		r.blocks.BeginHosted(index)
		return
	}
	if !wire.IsPlaceholder(wire.ArgumentText(r.Get(use, "input"))) { // AWS's SDKs have no such field in a start
		r.Fail(wire.ErrSkippedPiece)
	}
	r.blocks.Begin(index, r.Get(use, "toolUseId").Text(), r.Name(use, "name").Text(), wire.Value{})
}

// toolUseIn returns the toolUse in one of an event's unions. AWS's SDKs read it
// only in an event of the right name, and take just one member of a union.
func (r *callReader) toolUseIn(event wire.Value, key, rightName string) wire.Value {
	union := r.Get(event, key)
	use := r.Get(union, "toolUse")
	if !use.IsObject() {
		return wire.Value{}
	}
	r.CheckIndex(r.Get(event, "contentBlockIndex"))
	if r.Event.Name != "" && r.Event.Name != rightName {
		r.Fail(wire.ErrSkippedPiece)
	}
	for name, member := range union.Members() {
		if name != "toolUse" && member.Present() {
			r.Fail(wire.ErrSkippedPiece)
		}
	}
	return use
}
