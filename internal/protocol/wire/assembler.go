package wire

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// maxDrafts bounds the calls that one stream makes toolgate remember.
const maxDrafts = 4096

// The causes for refusing a stream from which clients would assemble calls that cannot be foreseen.
var (
	ErrSkippedPiece   = errors.New("arguments arrive in an event that some clients skip")
	ErrMisplacedPiece = errors.New("its indexes are out of order, so clients would give arguments to different calls")
	ErrNotOpen        = errors.New("arguments arrive for a call that is not open")
)

var (
	errTooManyAtOnce  = fmt.Errorf("it asks for over %d calls at once", tool.MaxCalls)
	errNameIsNoString = errors.New("a call's name is no string")
	errOverLimit      = errors.New("its calls are over the limit; raise --max-body")
)

// An Assembler follows a model's response event by event, and collects the
// calls that a client could assemble from it. Where clients would assemble
// different ones, it collects them all: each of these is a "reading".
//
// It gives each event to every protocol's [CallReader]. A reader hands back
// whole calls with [Assembler.Propose], and calls that come in pieces through
// [Blocks] or [Deltas].
type Assembler struct {
	CallDecoder

	// Aliases and OtherNames come from the request.
	Aliases    Aliases
	OtherNames map[string][]string
	// Limit bounds what is kept of the calls, in bytes.
	Limit int
	// Readers get every event.
	Readers []CallReader
	// TextShapes are for [Assembler.ContinuesText].
	TextShapes []*TextShape
	// TracksOrigins asks for the Proposals of each Event.
	TracksOrigins bool

	// Format is that of the last event which showed one. The readers set it.
	Format Format
	// Event is the one that is being read.
	Event Event

	parser   strictjson.Parser
	answers  []*Answer // by depth, for their memory
	text     textRun
	proposed []tool.Call
	seen     map[[sha256.Size]byte]bool

	drafts        int // ever made
	open          int // drafts that have pieces which are not proposed yet
	argumentBytes int // of the open drafts
	kept          int // what counts against Limit
	heldEvents    int
	sawStrayByte  bool // some event had invalid UTF-8
}

// An Event is a stream's event, with what the readers have found out about it.
type Event struct {
	stream.Event
	// IsPing says that it carries nothing, so its place in the stream does not matter.
	IsPing bool
	// Withheld says that it must be dropped, with all that is held.
	Withheld bool
	// IsLoose says that it is not strict JSON, so that some clients read it and some do not.
	IsLoose bool
	// Proposals are the calls that it completes or repeats, each with its place.
	Proposals []Proposal
}

// Holding reports whether a call has begun and is not complete.
func (a *Assembler) Holding() bool { return a.open > 0 }

// HeldEvents counts the events since the hold began, but for pings and the present one.
func (a *Assembler) HeldEvents() int { return a.heldEvents }

// ArgumentBytes is the size of the arguments of the calls that are not complete.
func (a *Assembler) ArgumentBytes() int { return a.argumentBytes }

// Read returns the calls that an event completes.
func (a *Assembler) Read(event stream.Event) ([]tool.Call, error) {
	a.Event = Event{Event: event, IsPing: isBlankFrame(event)}
	a.text = textRun{}
	a.Budget = tool.MaxArgumentValues
	switch {
	case strings.IndexByte(event.Data, '{') >= 0:
		a.readJSON(event.Data)
	case strings.HasPrefix(strings.TrimSpace(event.Data), stream.DoneMarker):
		a.endReaders()
	}
	a.Event.Event = stream.Event{} // lets its memory go
	if !a.Holding() {
		a.heldEvents = 0
	} else if !a.Event.IsPing {
		a.heldEvents++
	}
	return a.takeProposed()
}

// End returns the calls that were never closed.
func (a *Assembler) End() ([]tool.Call, error) {
	a.Event.Proposals = nil
	a.Budget = tool.MaxArgumentValues
	a.endReaders()
	return a.takeProposed()
}

// isBlankFrame finds an SSE comment or a blank line that every client reads as one.
func isBlankFrame(event stream.Event) bool { return event == stream.Event{} }

func (a *Assembler) readJSON(data string) {
	defer a.parser.Release()
	root, err := a.parser.ParseLenient(data)
	if err != nil {
		a.Fail(err)
	}
	a.Event.IsLoose = a.parser.WasLoose()
	mayBeOtherAPI := a.err == nil && !a.Holding()
	// Most clients drop an event that lacks its blank line, and so end the call before it.
	continuesUnended := a.Event.Unended && a.Holding()
	if root.IsArray() || continuesUnended {
		a.Event.Irregular = true
	}
	if a.Event.IsLoose {
		a.checkLooseEvent(root)
	}
	for _, object := range root.Objects() {
		a.readAnswer(object, 0)
	}
	if mayBeOtherAPI { // so nothing was held before it
		a.beginText(root)
	}
	// Other APIs have a "Result" or an "Item" too, and spell it as they like.
	if a.err != nil && mayBeOtherAPI && !stream.MayHoldCall(strings.ToValidUTF8(data, "")) {
		a.err = nil
	}
}

func (a *Assembler) endReaders() {
	for _, reader := range a.Readers {
		reader.End()
	}
}

func (a *Assembler) takeProposed() ([]tool.Call, error) {
	calls := a.proposed
	a.proposed = nil
	return calls, a.Unreadable()
}

// Propose adds a whole call, under each name that offered it. A call with the
// same identity, name and arguments as an earlier one is only a repeat. With no
// identity, it is never one.
func (a *Assembler) Propose(identity string, call tool.Call) {
	if identity != "" && a.isRepeat(identity, &call) {
		return
	}
	if len(a.proposed) >= tool.MaxCalls {
		a.Fail(errTooManyAtOnce)
		return
	}
	if a.sawStrayByte && call.Broken == "" && mayHaveStrayByte(call.JSON) {
		otherNames := call.OtherNames
		call = brokenCall(call.Name, call.JSON, errStrayByteInArguments)
		call.OtherNames = otherNames
	}
	for _, name := range a.Aliases.Of(call.Name) {
		offered := call
		offered.Name = name
		offered.ID = cmp.Or(call.ID, identity)
		offered.AddOtherNames(call.Name)
		offered.AddOtherNames(a.OtherNames[name]...)
		a.proposed = append(a.proposed, offered)
		a.noteReading(&offered)
	}
}

// ProposeJSON is [Assembler.Propose] for arguments that are JSON, or JSON in a string.
func (a *Assembler) ProposeJSON(identity, name string, arguments Value, otherNames ...string) {
	call := a.CallFromText(name, ArgumentText(arguments))
	call.OtherNames = otherNames
	a.Propose(identity, call)
}

// isRepeat also remembers the call.
func (a *Assembler) isRepeat(identity string, call *tool.Call) bool {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s", identity, call.Name, call.OtherNames, call.JSON))
	if a.seen[digest] {
		return true
	}
	if a.seen == nil || len(a.seen) == maxDrafts {
		a.seen = map[[sha256.Size]byte]bool{}
	}
	a.seen[digest] = true
	return false
}

// Keep counts bytes against the limit.
func (a *Assembler) Keep(size int) {
	a.kept += size
	if a.kept > a.Limit {
		a.Fail(errOverLimit)
	}
}

// Name returns a member that names a call. It refuses one that is no string:
// JavaScript finds the tool "a" by the name ["a"].
func (a *Assembler) Name(call Value, key string) Value {
	name := a.Get(call, key)
	if name.Present() && !name.IsString() {
		a.Fail(errNameIsNoString)
	}
	return name
}

// CheckIndex refuses a call's event whose index clients would read in different ways.
func (a *Assembler) CheckIndex(position Value) {
	if !IsPlainIndex(position) {
		a.Fail(ErrMisplacedPiece)
	}
}

// checkLabel refuses pieces of which a client could take some and skip others.
// first is where the label of the first piece is kept.
func (a *Assembler) checkLabel(first *string, label string) {
	differs := *first != "" && *first != label
	switch {
	case a.Event.Irregular, differs:
		a.Fail(ErrSkippedPiece)
	case *first == "":
		*first = strings.Clone(label)
		a.Keep(len(label))
	}
}
