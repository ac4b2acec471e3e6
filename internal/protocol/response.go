package protocol

import (
	"cmp"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol/history"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// ResponseOptions say what to look for in a response.
type ResponseOptions struct {
	Proposals bool // a model's calls
	Explain   bool // a blocked one is to end the turn with the reason as text
	// VendorTools asks for [Response.UntrustedSince].
	VendorTools bool
	// Messages, if set, asks for a tool server's results and listings.
	Messages *MessageOptions
	// Limit bounds the arguments that are kept, in bytes.
	Limit int
}

// MessageOptions say which of a tool server's messages the rules read.
type MessageOptions = wire.MessageOptions

// An Action is what becomes of an event, if the rules pass its parts.
type Action int

// The actions.
const (
	Release   Action = iota // it leaves, behind all that is held
	Hold                    // it waits, since a call is not complete
	PassAhead               // it is a ping, and may leave while what is held stays held
	Withhold                // it is dropped with all that is held, and the stream goes on
	Fail                    // it is the upstream's error: what is held is dropped, and it ends the stream
)

// A Step is what one event brings.
type Step struct {
	Parts  []Part
	Action Action
}

// A Response reads the events of one response, in every protocol at once.
type Response struct {
	options     ResponseOptions
	assembler   wire.Assembler
	envelopes   []wire.Envelope
	checks      []func(stream.Event) error
	beforeError func() []stream.Event
	messages    wire.MessageReader // nil if they are not read
	turn        sentTurn
	vendor      history.VendorWatch
	reviser     *Reviser // nil unless blocked calls get stand-ins

	// From the client's own protocol.
	defaultFormat wire.Format
	unanswered    func() []int
}

// NewResponse reads the response to a client's request.
func NewResponse(client *Client, options ResponseOptions) *Response {
	r := &Response{options: options}
	r.assembler.Aliases = client.Aliases
	r.assembler.OtherNames = client.OtherNames
	r.assembler.Limit = options.Limit
	setup := wire.StreamSetup{Client: client, Assembler: &r.assembler, Messages: options.Messages}
	for _, protocol := range protocols {
		share := protocol.NewStream(setup)
		r.add(share)
		if protocol.Name() == client.API {
			r.defaultFormat = cmp.Or(share.Format, r.defaultFormat)
			r.unanswered = share.Unanswered
		}
	}
	if options.VendorTools {
		r.assembler.Readers = append(r.assembler.Readers, &r.vendor)
	}
	return r
}

func (r *Response) add(share wire.Stream) {
	if share.Envelope != nil {
		r.envelopes = append(r.envelopes, share.Envelope)
	}
	if share.Check != nil {
		r.checks = append(r.checks, share.Check)
	}
	if share.BeforeError != nil {
		r.beforeError = share.BeforeError
	}
	if share.Messages != nil {
		r.messages = share.Messages
	}
	if share.Calls != nil {
		r.assembler.Readers = append(r.assembler.Readers, share.Calls)
	}
	if share.Text != nil {
		r.assembler.TextShapes = append(r.assembler.TextShapes, share.Text)
	}
	if r.defaultFormat == nil { // the first stands in for a protocol that has none
		r.defaultFormat = share.Format
	}
}

// Read reads the next event. Beside an error, the Step has the parts that came before it.
func (r *Response) Read(event stream.Event, framing stream.Framing, workspace *httpbody.Workspace) (Step, error) {
	var step Step
	event, err := r.open(event, framing)
	if err != nil {
		return step, err
	}
	if r.messages != nil {
		step.Parts, err = r.messages.Read(event, framing, workspace)
	}
	if err != nil || !r.options.Proposals {
		return step, err
	}
	if r.messages != nil && r.messages.OwnsEvent() {
		if r.assembler.Holding() {
			step.Action = Hold
		}
		return step, nil
	}
	return r.readCalls(event, framing, step)
}

// readCalls adds a model's calls to the step, and sets its action.
func (r *Response) readCalls(event stream.Event, framing stream.Framing, step Step) (Step, error) {
	if r.assembler.ContinuesText(event) {
		return step, nil
	}
	if r.assembler.Holding() && framing.IsEvents() && isUpstreamError(event) {
		step.Action = Fail
		return step, nil
	}
	calls, err := r.assembler.Read(event)
	if err != nil {
		return step, err
	}
	if r.assembler.Event.Withheld && (r.assembler.Holding() || !framing.IsEvents()) {
		return step, tool.Unreadable("a call is cut off where it cannot be taken out of the stream")
	}
	step.Parts = r.appendProposals(step.Parts, calls)
	step.Action = r.action(framing)
	if r.options.Explain {
		r.turn.note(r.assembler.Format, event, step.Action)
	}
	return step, nil
}

// open checks a frame, and returns the model's or the server's own event.
func (r *Response) open(event stream.Event, framing stream.Framing) (stream.Event, error) {
	for _, check := range r.checks {
		if err := check(event); err != nil {
			return event, err
		}
	}
	if envelope := r.envelope(framing); envelope != nil {
		return envelope.Unwrap(event)
	}
	return event, nil
}

// envelope returns nil if streams in this framing have none.
func (r *Response) envelope(framing stream.Framing) wire.Envelope {
	for _, envelope := range r.envelopes {
		if envelope.Framing() == framing {
			return envelope
		}
	}
	return nil
}

// action is for the event that the assembler has just read.
func (r *Response) action(framing stream.Framing) Action {
	event := &r.assembler.Event
	switch {
	case event.Withheld:
		return Withhold
	case !r.assembler.Holding():
		return Release
	case event.IsPing && framing.IsEvents(): // in bare JSON, the commas would be out of place
		return PassAhead
	default:
		return Hold
	}
}

// isUpstreamError reports whether an event is an error, with no part of a call in it.
func isUpstreamError(event stream.Event) bool {
	isException := event.Name == stream.ExceptionEvent
	mayBeError := isException || strings.Contains(event.Data, `"error"`)
	if !mayBeError || stream.MayHoldCall(event.Data) {
		return false
	}
	root, _ := strictjson.ParseLenient(event.Data) // what is broken has no members
	cause := wire.At(root, "error")
	return isException || cause.IsObject() || cause.Text() != "" || wire.At(root, "type").Text() == "error"
}

// End is [Response.Read] for the end of the body.
func (r *Response) End(framing stream.Framing) (Step, error) {
	calls, err := r.assembler.End()
	if err != nil {
		return Step{}, err
	}
	step := Step{Parts: r.appendProposals(nil, calls)}
	if r.messages != nil {
		step.Parts = append(step.Parts, r.messages.End(framing)...)
	}
	return step, nil
}

// appendProposals adds the calls of one event. Without stand-ins they leave or
// stay together, so they are one part, and nothing is spent on some of them.
func (r *Response) appendProposals(parts []Part, calls []tool.Call) []Part {
	if r.reviser != nil {
		return r.reviser.appendParts(parts, r.assembler.Event.Proposals)
	}
	if len(calls) == 0 {
		return parts
	}
	return append(parts, Part{Stage: decision.StageProposal, Message: tool.Message{Calls: calls}})
}

// Apply returns the data of the last event with edits made, and reports whether it has changed.
func (r *Response) Apply(edits []tool.Edit) (string, bool) {
	if r.messages == nil {
		return "", false
	}
	return r.messages.Apply(edits)
}

// Released says that all the events so far have left for the client.
func (r *Response) Released() { r.turn.release() }

// ArgumentBytes is the size of the arguments of the calls that are not complete,
// and about the memory that they take. It grows with each byte of them that arrives.
func (r *Response) ArgumentBytes() int { return r.assembler.ArgumentBytes() }

// KeepAlive returns bytes that may go to the client between two events, and
// that its SDK ignores. It returns nil if the protocol has none.
func (r *Response) KeepAlive(framing stream.Framing) []byte {
	keepAlive := r.format().KeepAlive()
	if framing != stream.SSE || keepAlive == "" {
		return nil
	}
	return []byte(keepAlive)
}

// format is the one that the events have shown, or else that of the client's protocol.
func (r *Response) format() wire.Format {
	return cmp.Or(r.assembler.Format, r.defaultFormat)
}
