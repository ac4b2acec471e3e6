package anthropic

import (
	"cmp"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// NewStream implements wire.ResponseProtocol.
func (Protocol) NewStream(setup wire.StreamSetup) wire.Stream {
	reader := &callReader{Assembler: setup.Assembler, blocks: wire.NewBlocks(setup.Assembler)}
	return wire.Stream{Calls: reader, BeforeError: reader.beforeError, Format: Messages{}, Text: &textShape}
}

var textShape = wire.TextShape{
	Type:       "content_block_delta",
	Containers: []string{"delta"},
	Words:      []string{"text", "thinking"},
	Others:     []string{"type", "index"},
}

// A callReader finds the calls in Messages, whole or streamed, and in agents' sessions.
type callReader struct {
	*wire.Assembler
	blocks wire.Blocks
	order  blockOrder

	// lone is the call that began the present hold, and loneEvents counts its
	// events. If those are all that is held, it can be withheld.
	lone       *wire.Block
	loneEvents int

	// What the client has of the message, ahead of the latest hold.
	hasStarted bool
	hasText    bool
	heldFrom   int // the index of the first block that is held
}

// An event is one that opens, extends or closes a message or a block.
type event struct {
	wire.Value
	kind     string     // its type, which may be missing
	name     string     // in SSE
	label    string     // as for [wire.Answer.Label]
	position wire.Value // its index, as it came
	index    int
	// isPlain says that it stands alone in a frame that every client reads.
	isPlain bool
}

// isOtherThan reports whether some client would not take the event for one of a type.
func (e *event) isOtherThan(wanted string) bool { return cmp.Or(e.kind, e.name, wanted) != wanted }

func (r *callReader) Read(answer *wire.Answer) {
	for _, block := range answer.Member("content").Objects() {
		r.readWholeBlock(block.Indexed())
	}
	for _, entry := range answer.Member("data").Objects() { // a list of a session's events
		r.readSessionEvent(r.Get(entry, "type").Text(), entry)
	}
	if answer.MayBePiece("content_block", "delta") {
		r.readEvent(answer)
	}
}

func (r *callReader) End() { r.blocks.FinishAll() }

func (r *callReader) readWholeBlock(block wire.Value) {
	if r.Get(block, "type").Text() == "tool_use" {
		r.FromWhole(block, writeToolUse)
		r.proposeWhole(block)
	}
}

func (r *callReader) proposeWhole(use wire.Value, otherNames ...string) {
	r.Format = Messages{}
	names, asCalled := r.namesOf(use)
	for _, name := range names {
		r.ProposeJSON("", name, r.Get(use, "input"), append(asCalled, otherNames...)...)
	}
}

// namesOf returns the names under which a call must pass, and its other names.
// A toolset's member is named after its set. If the request offered no such
// set, its client goes by the member's own name, so that must pass too.
func (r *callReader) namesOf(use wire.Value) (names, otherNames []string) {
	name := r.Name(use, "name").Text()
	set := r.Name(use, "toolset_name").Text()
	if set == "" {
		return []string{name}, nil
	}
	set = tool.BuiltinPrefix + strings.TrimSuffix(set, "_toolset") + "_toolset"
	if r.Aliases[set] != nil {
		return []string{set}, []string{name}
	}
	return []string{name, set}, nil
}

// readSessionEvent reads the events on which the client of an agent's session
// runs a tool. The SDKs look both kinds up by name in one table of tools. The
// server alone runs an agent.mcp_tool_use.
func (r *callReader) readSessionEvent(kind string, event wire.Value) {
	switch kind {
	case "agent.custom_tool_use":
		r.proposeWhole(event)
	case "agent.tool_use": // a member of the agent's own toolset, such as bash
		r.proposeWhole(event, tool.BuiltinPrefix+"agent_toolset", tool.BuiltinPrefix+r.Name(event, "name").Text())
	}
}

func (r *callReader) readEvent(answer *wire.Answer) {
	e := event{Value: answer.Object, name: r.Event.Name}
	e.kind = r.Get(e.Value, "type").Text()
	e.position = r.Get(e.Value, "index")
	e.index = wire.Index(e.position)
	e.isPlain = !r.Event.Irregular && !answer.IsNested()
	e.label = answer.Label(e.kind)
	// Some clients take the event's name for a type that is missing.
	if e.kind == "" && strings.HasPrefix(e.name, "content_block_") {
		e.label = answer.Label(e.name) + " alone"
	}
	if strings.HasPrefix(e.kind, "content_block_") || strings.HasPrefix(e.kind, "message_") {
		r.Format = Messages{}
	}

	if cmp.Or(e.kind, e.name) == "message_start" {
		r.readMessageStart(&e)
	}
	if block := r.Get(e.Value, "content_block"); block.IsObject() {
		r.readBlockStart(&e, block)
	} else if r.isOfLoneCall(&e, "content_block_delta") {
		r.loneEvents++
	}
	if e.kind == "message_stop" {
		r.order.isUnclear = true // some clients close every call here
	}
	r.readDelta(&e)
	switch e.kind {
	case "content_block_stop":
		r.readBlockStop(&e)
	case "ping":
		r.readPing(&e)
	default:
		r.readSessionEvent(e.kind, e.Value)
	}
}

// readPing marks a ping that holds nothing else.
func (r *callReader) readPing(e *event) {
	for key := range e.Members() {
		if key != "type" {
			return
		}
	}
	// Under another event's name, a client might take it for that event.
	isNamedAsPing := e.name == "ping" || e.name == ""
	if e.isPlain && isNamedAsPing && !r.Event.Unended {
		r.Event.IsPing = true
	}
}
