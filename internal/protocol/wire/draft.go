package wire

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/tool"
)

// maxWholeForms bounds the different ways in which one call's whole arguments may be given.
const maxWholeForms = 8

var (
	errTooManyCalls = errors.New("it holds too many calls")
	errTooManyNames = errors.New("a call is given too many names")
	errTooManyForms = errors.New("a call's arguments are given in many different forms")
)

// A Draft is a call whose pieces are still arriving. While one is open, the
// stream is held. It keeps copies, and so no event's memory.
type Draft struct {
	ID    string
	Index int
	// FreeForm says that its arguments are plain text.
	FreeForm bool
	// Names has each name that any client could take.
	Names []string
	// OtherNames are as for a [tool.Call].
	OtherNames []string
	// Opening is the arguments that it began with, to which some clients add the pieces.
	Opening string
	// Excerpts are parts of the arguments, as JSON, that came ahead of the whole.
	Excerpts []string

	joinedName  joinedName
	pieces      strings.Builder
	loosePieces []span   // those that came in events which are not strict JSON
	wholes      []string // whole arguments, which came beside the pieces
	size        int      // of all the arguments that have come for it
	isOpen      bool
	wasRead     bool
}

// NewDraft makes a draft that is not open yet.
func (a *Assembler) NewDraft(id string, index int) *Draft {
	a.drafts++
	if a.drafts > maxDrafts {
		a.Fail(errTooManyCalls)
	}
	return &Draft{ID: strings.Clone(id), Index: index}
}

// IsOpen reports whether the draft has something that is not proposed yet.
func (d *Draft) IsOpen() bool { return d.isOpen }

// Pieces returns the pieces of the arguments, joined.
func (d *Draft) Pieces() string { return d.pieces.String() }

// DropPieces forgets pieces that whole arguments repeat.
func (d *Draft) DropPieces() {
	d.pieces.Reset()
	d.loosePieces = nil
}

// Extend opens a draft, and adds a name and a piece of the arguments. Either may be empty.
func (a *Assembler) Extend(d *Draft, name, piece string) {
	a.extendUncounted(d, name, piece)
	a.Count(d, len(piece))
}

func (a *Assembler) extendUncounted(d *Draft, name, piece string) {
	if !d.isOpen {
		d.isOpen = true
		a.open++
		a.argumentBytes += d.size
	}
	if name != "" && !slices.Contains(d.Names, name) {
		d.Names = append(d.Names, strings.Clone(name))
		a.Keep(len(name))
	}
	if len(d.Names) > tool.MaxCalls {
		a.Fail(errTooManyNames)
	}
	if a.Event.IsLoose {
		d.noteLoosePiece(piece)
	}
	if len(d.loosePieces) > 0 && len(d.Names) > 1 { // the names could be joined with any left out
		a.Fail(ErrSkippedPiece)
	}
	d.pieces.WriteString(piece)
}

// AddOtherNames gives a draft the names that it does not have yet.
func (a *Assembler) AddOtherNames(d *Draft, names []string) {
	for _, name := range names {
		if !slices.Contains(d.OtherNames, name) {
			d.OtherNames = append(d.OtherNames, strings.Clone(name))
			a.Keep(len(name))
		}
	}
	if len(d.OtherNames) > tool.MaxCalls {
		a.Fail(errTooManyNames)
	}
}

// Count notes that bytes of arguments have arrived for an open draft.
func (a *Assembler) Count(d *Draft, size int) {
	d.size += size
	a.argumentBytes += size
	a.Keep(size)
}

// AddWhole gives an open draft whole arguments, which may repeat its pieces.
func (a *Assembler) AddWhole(d *Draft, arguments string) {
	switch {
	case slices.Contains(d.wholes, arguments):
	case len(d.wholes) == maxWholeForms:
		a.Fail(errTooManyForms)
	case arguments == d.Pieces():
		d.wholes = append(d.wholes, d.Pieces()) // which shares their memory
	default:
		d.wholes = append(d.wholes, strings.Clone(arguments))
		a.Count(d, len(arguments))
	}
}

// AddExcerpt gives an open draft a part of its arguments, as JSON.
func (a *Assembler) AddExcerpt(d *Draft, excerpt string) {
	d.Excerpts = append(d.Excerpts, strings.Clone(excerpt))
	a.Count(d, len(excerpt))
}

// Close closes a draft without proposing it, and reports whether it was open.
func (a *Assembler) Close(d *Draft) bool {
	if !d.isOpen {
		return false
	}
	d.isOpen = false
	a.open--
	a.argumentBytes -= d.size
	return true
}

// Free forgets the arguments of a closed draft, and gives their share of the limit back.
func (a *Assembler) Free(d *Draft) {
	a.kept -= d.size
	d.size = 0
	d.DropPieces()
	d.Opening = ""
	d.wholes = nil
	d.Excerpts = nil
}

// proposeReadings proposes each of a draft's names with each form of its arguments.
func (a *Assembler) proposeReadings(identity string, d *Draft) {
	names := slices.Concat(d.Names, a.joinedNames(d))
	if len(names) == 0 {
		names = []string{""}
	}
	for _, form := range d.forms() {
		if d.wasRead { // or a call that goes on after each end would take quadratic time
			a.Keep(len(d.joinedName.text) + len(form))
		}
		call := a.decode(d, names[0], form)
		for _, name := range names {
			call.Name = name
			a.Propose(identity, call)
		}
	}
	d.wasRead = true
}

func (a *Assembler) decode(d *Draft, name, arguments string) tool.Call {
	var call tool.Call
	if d.FreeForm {
		call = FreeFormCall(name, arguments)
	} else {
		call = a.CallFromText(name, arguments)
	}
	call.OtherNames = d.OtherNames
	return call
}

// forms are the arguments that different clients would end up with.
func (d *Draft) forms() []string {
	forms := slices.Concat(d.wholes, d.Excerpts)
	pieces := d.Pieces()
	piecesDiffer := pieces != "" && !slices.Contains(forms, pieces)
	if len(forms) == 0 || piecesDiffer {
		forms = append(forms, pieces)
	}
	// Some clients add the pieces to what the call began with, some let a piece replace a {},
	// and some skip an event that they cannot parse.
	for _, form := range [...]string{d.Opening + pieces, d.withoutLeadingBraces(), d.strictPieces()} {
		if form == pieces || slices.Contains(forms, form) {
			continue
		}
		if d.FreeForm || json.Valid([]byte(form)) {
			forms = append(forms, form)
		}
	}
	return forms
}

// withoutLeadingBraces returns the pieces less each {} that has more behind it.
func (d *Draft) withoutLeadingBraces() string {
	pieces := d.Pieces()
	for !d.FreeForm && len(pieces) > len("{}") && strings.HasPrefix(pieces, "{}") {
		pieces = pieces[len("{}"):]
	}
	return pieces
}
