package protocol

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

// Stop returns the events that end a refused stream, and reports whether they
// are an error. With explain, the turn ends with the reason as text if it can.
func (r *Response) Stop(denial *Denial, framing stream.Framing, explain bool) ([]stream.Event, bool) {
	if r.unanswered != nil {
		var answers []stream.Event
		for _, index := range r.unanswered() {
			answers = append(answers, stream.Event{Data: DenyRequest(*denial, index)})
		}
		return answers, true
	}
	if explain {
		if ending := r.endTurn(denial.Reason(), framing); ending != nil {
			return ending, false
		}
	}
	if envelope := r.envelope(framing); envelope != nil {
		return envelope.ErrorEvents(denial), true
	}
	var ending []stream.Event
	if denial.Policy != "" && r.beforeError != nil {
		ending = r.beforeError()
	}
	return append(ending, r.format().ErrorEvents(denial)...), true
}

// endTurn returns the events that end the turn with text, or nil if it cannot be ended so.
func (r *Response) endTurn(text string, framing stream.Framing) []stream.Event {
	format := r.assembler.Format
	if format == nil || !format.StreamsIn(framing) {
		return nil
	}
	ending := r.turn.sent.End(format, text)
	envelope := r.envelope(framing)
	for i, event := range ending {
		if envelope != nil && event.Data != stream.DoneMarker {
			ending[i] = envelope.Wrap(event)
		}
	}
	return ending
}

// DenyRequest is the answer to one of the client's JSON-RPC requests.
func DenyRequest(denial Denial, index int) string {
	denial.Client.Batch = false
	denial.Client.Requests = denial.Client.Requests[index : index+1]
	return Deny(&denial).Body
}

// Explain returns an unstreamed answer with the reason in place of its calls.
// It reports false if it cannot write one.
func (r *Response) Explain(body []byte, denial *Denial) (string, bool) {
	format := r.assembler.Format
	answer, err := strictjson.ParseLenient(strings.TrimPrefix(string(body), "\ufeff"))
	if err != nil || format == nil {
		return "", false
	}
	explained, ok := format.Explain(answer, denial.Reason())
	// A format knows its own places, and a body may have calls in those of several.
	if !ok || holdsCalls(explained) {
		return "", false
	}
	return explained, true
}

func holdsCalls(body string) bool {
	reader := NewResponse(&Client{}, ResponseOptions{Proposals: true, Limit: len(body)})
	step, err := reader.Read(stream.Event{Data: body}, stream.JSON, nil)
	return err != nil || len(step.Parts) > 0 || step.Action != Release
}

// A sentTurn knows what the client has of a turn, without keeping the events that are held.
type sentTurn struct {
	sent wire.Follower
	// withHeld is a copy that has also followed the held events. It is nil while none is held.
	withHeld *wire.Follower

	// The last event waits here for its verdict.
	last       stream.Event
	lastFormat wire.Format
}

func (t *sentTurn) note(format wire.Format, event stream.Event, action Action) {
	switch {
	case action == Withhold:
		t.withHeld = nil
	case event.Data == "" || action == PassAhead:
	case action == Hold:
		if t.withHeld == nil {
			t.withHeld = t.sent.Clone()
		}
		t.withHeld.Follow(format, event)
	default:
		t.last = event
		t.lastFormat = format
	}
}

// forgetUnsent forgets the events that have not left.
func (t *sentTurn) forgetUnsent() {
	t.withHeld = nil
	t.last = stream.Event{}
}

func (t *sentTurn) release() {
	if t.withHeld != nil {
		t.sent = *t.withHeld
		t.withHeld = nil
	}
	if t.last.Data != "" {
		t.sent.Follow(t.lastFormat, t.last)
		t.last = stream.Event{}
	}
}
