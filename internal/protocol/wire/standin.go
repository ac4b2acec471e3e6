package wire

import (
	"fmt"
	"strconv"

	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
)

const (
	// StandInName is the tool that a stand-in calls. No client has it.
	StandInName = "toolgate_blocked"
	// QuotedStandInName is that name as JSON.
	QuotedStandInName = `"` + StandInName + `"`

	// maxCallDepth is deeper than any call stands, in answers that are wrapped to the limit.
	maxCallDepth = 32
)

// A StandIn is the call that takes the place of a blocked one. The client
// answers it with an error, and the model then reads the reason in its arguments.
type StandIn struct {
	Arguments string // a JSON object

	// How far a stream has given the arguments.
	HasPiece, HasWhole bool
}

// NewStandIn makes the stand-in for a call to a tool.
func NewStandIn(toolName string, denial *Denial) *StandIn {
	const format = `{"tool":%s,"code":%q,"reason":%s,"decision_id":%s}`
	quote := strictjson.Quote
	return &StandIn{Arguments: fmt.Sprintf(format, quote(toolName), denial.Code, quote(denial.Reason()), quote(denial.ID))}
}

// Quoted returns the arguments as JSON in a string.
func (s *StandIn) Quoted() string { return strictjson.Quote(s.Arguments) }

// In returns an object with the stand-in's name, and with its arguments under a key.
func (s *StandIn) In(call Value, key string) string { return Renamed(call, Set(key, s.Arguments)) }

// Renamed is [With] that also gives the object the name of a stand-in.
func Renamed(call Value, changes ...Member) string {
	return With(call, append([]Member{Set("name", QuotedStandInName)}, changes...)...)
}

// A PieceWriter is a [Format] whose calls can come in pieces.
type PieceWriter interface {
	// ReplacePieces returns the events that take the place of one, and reports
	// false if it has no piece of a blocked call. data is the event's, parsed.
	ReplacePieces(event stream.Event, data Value, standIns *StandIns) ([]stream.Event, bool)
}

// A TextWriter is a [Format] that can add the assistant's text to a turn that goes on.
type TextWriter interface {
	// TextAhead returns the events with a JSON string as text, or nil if they do
	// not belong ahead of this event. index is free for a new block or item.
	TextAhead(data Value, index int, quoted string) []stream.Event
}

// StandIns are the verdicts on the calls of one response, while its events are rewritten.
type StandIns struct {
	waiting map[string][]verdict // by origin, in the order of the calls
	byID    map[string]*StandIn
	slots   map[Slot]openCall
}

// A verdict has no stand-in if the call has passed.
type verdict struct {
	write   WholeWriter
	standIn *StandIn
}

// A Slot is a place in a stream to which the pieces of one call after another are addressed.
type Slot struct {
	Series string
	Index  int
}

type openCall struct {
	id      string
	standIn *StandIn
}

// NewStandIns returns StandIns that know of no call yet.
func NewStandIns() *StandIns {
	return &StandIns{waiting: map[string][]verdict{}, byID: map[string]*StandIn{}, slots: map[Slot]openCall{}}
}

// Add notes the verdict on a call. standIn is nil if it has passed.
func (s *StandIns) Add(origin *Origin, standIn *StandIn) {
	if standIn != nil && origin.ID != "" {
		s.byID[origin.ID] = standIn
	}
	key := origin.key()
	s.waiting[key] = append(s.waiting[key], verdict{write: origin.Write, standIn: standIn})
}

// AddRepeat gives the copy of a call the verdict on that call.
func (s *StandIns) AddRepeat(origin *Origin) {
	if !origin.InPieces {
		s.Add(origin, s.byID[origin.ID])
	}
}

// Released forgets the verdicts whose events have left.
func (s *StandIns) Released() { clear(s.waiting) }

// take leaves the last verdict for any further copy of the call, as in the history that Cohere returns.
func (s *StandIns) take(key string) (verdict, bool) {
	queue := s.waiting[key]
	if len(queue) == 0 {
		return verdict{}, false
	}
	if len(queue) > 1 {
		s.waiting[key] = queue[1:]
	}
	return queue[0], true
}

// Begin notes the first piece of a call, and returns its stand-in, or nil.
func (s *StandIns) Begin(slot Slot, id string) *StandIn {
	origin := Origin{ID: id, InPieces: true, Series: slot.Series, Index: slot.Index}
	found, _ := s.take(origin.key())
	s.slots[slot] = openCall{id: id, standIn: found.standIn}
	return found.standIn
}

// Begins reports whether a piece with an id, which may be empty, is the first of its call.
func (s *StandIns) Begins(slot Slot, id string) bool {
	open, isOpen := s.slots[slot]
	return !isOpen || (id != "" && id != open.id)
}

// At returns the stand-in for the latest call in a slot, or nil.
func (s *StandIns) At(slot Slot) *StandIn { return s.slots[slot].standIn }

// End frees a slot.
func (s *StandIns) End(slot Slot) { delete(s.slots, slot) }

// ReplaceWhole returns an event's data with stand-ins for the blocked calls
// that are whole in it. Every other byte stays as it is.
func (s *StandIns) ReplaceWhole(data Value) (string, bool) {
	patch := s.patch(data, maxCallDepth)
	switch {
	case patch == nil:
		return data.Raw, false
	case patch.Replace != "":
		return patch.Replace, true
	default:
		return string(data.Patched(patch)), true
	}
}

// patch returns nil if nothing in the value changes.
func (s *StandIns) patch(value Value, depth int) *strictjson.Patch {
	isContainer := value.IsObject() || value.IsArray()
	if !isContainer || depth == 0 || len(s.waiting) == 0 {
		return nil
	}
	found, isCall := s.take(value.Raw)
	if found.standIn != nil {
		return &strictjson.Patch{Replace: found.write(value, found.standIn)}
	}
	if isCall {
		return nil
	}
	below := map[string]*strictjson.Patch{}
	for key, member := range value.Members() {
		if patch := s.patch(member, depth-1); patch != nil {
			below[key] = patch
		}
	}
	for index, element := range value.Elements() {
		if patch := s.patch(element, depth-1); patch != nil {
			below[strconv.Itoa(index)] = patch
		}
	}
	if len(below) == 0 {
		return nil
	}
	return &strictjson.Patch{Below: below}
}
