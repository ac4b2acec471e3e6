package dialect

import (
	"encoding/json"
	"slices"
	"strings"
)

// A draft is a call whose pieces are still arriving.
type draft struct {
	id       string
	itemID   string // the Responses API has two
	itemType string // empty if the stream was resumed after the item's start
	label    string // of the events that brought its pieces
	index    int
	freeForm bool
	isOpen   bool
	names    []string // each that any client could take
	joined   strings.Builder
	pieces   strings.Builder
	given    []string // whole arguments, which came beside the pieces
	opening  string   // the arguments that it began with
	excerpts []value  // parts of a typed call's action, which came before the whole
	hosted   bool     // the vendor runs it
	wasRead  bool
	closed   bool // its pieces end with a brace
}

func (p *Proposals) newDraft(id string, index int) *draft {
	p.drafts++
	if p.drafts > maxDrafts {
		p.fail("it holds too many calls")
	}
	return &draft{id: strings.Clone(id), index: index}
}

// extend adds to a draft, and opens it.
func (p *Proposals) extend(d *draft, name, piece string) {
	if !d.isOpen {
		d.isOpen = true
		p.open++
	}
	if name != "" && !slices.Contains(d.names, name) {
		d.names = append(d.names, strings.Clone(name))
	}
	if visible := strings.TrimSpace(piece); visible != "" {
		d.closed = strings.HasSuffix(visible, "}")
	}
	d.pieces.WriteString(piece)
	p.keep(len(name) + len(piece))
	if len(d.names) > MaxCalls {
		p.fail("a call is given too many names")
	}
}

const (
	skippedPiece   = "arguments arrive in an event that some clients skip"
	misplacedPiece = "its indexes are out of order, so clients would give arguments to different calls"
)

// sameLabel refuses pieces of which a client could take some and skip others.
func (p *Proposals) sameLabel(first *string) {
	if p.irregular || (*first != "" && *first != p.label) {
		p.fail(skippedPiece)
	} else if *first == "" {
		*first = strings.Clone(p.label)
		p.keep(len(p.label))
	}
}

func (p *Proposals) keep(size int) {
	p.kept += size
	if p.kept > p.Limit {
		p.fail("its calls are over the limit; raise --max-body")
	}
}

// settle closes a draft, and reports whether it was open.
func (p *Proposals) settle(d *draft) bool {
	if d == nil || !d.isOpen {
		return false
	}
	d.isOpen = false
	p.open--
	return true
}

// readings proposes each of the draft's names with each form of its arguments.
func (p *Proposals) readings(identity string, d *draft) {
	names := d.names
	forms := d.forms()
	if d.wasRead { // else one that goes on after each end would take quadratic time
		for _, form := range forms {
			p.keep(d.joined.Len() + len(form))
		}
	}
	d.wasRead = true
	if joined := d.joined.String(); len(names) == 0 || (joined != "" && !slices.Contains(names, joined)) {
		names = append(slices.Clip(names), joined)
	}
	for _, form := range forms {
		var call Call
		if d.freeForm {
			call = freeFormCall("", form)
		} else {
			call = p.reader.callFromJSON(names[0], form)
		}
		for _, call.Name = range names {
			p.propose(identity, call)
		}
	}
}

// forms are the arguments that different clients would end up with.
func (d *draft) forms() []string {
	forms := slices.Clone(d.given)
	pieces := d.pieces.String()
	for _, excerpt := range d.excerpts {
		forms = append(forms, excerpt.Raw)
	}
	if len(forms) == 0 || (pieces != "" && !slices.Contains(forms, pieces)) {
		forms = append(forms, pieces)
	}
	// Some add the pieces to what the call began with, and some let a piece replace a {}.
	replaced := pieces
	for !d.freeForm && len(replaced) > len("{}") && strings.HasPrefix(replaced, "{}") {
		replaced = replaced[len("{}"):]
	}
	for _, form := range [...]string{d.opening + pieces, replaced} {
		if form != pieces && !slices.Contains(forms, form) && (d.freeForm || json.Valid([]byte(form))) {
			forms = append(forms, form)
		}
	}
	return forms
}

// give adds whole arguments.
func (p *Proposals) give(d *draft, arguments string) {
	if !slices.Contains(d.given, arguments) {
		d.given = append(d.given, arguments)
		if len(d.given) > maxWrappers {
			p.fail("a call's arguments are given in many different forms")
		}
	}
}

// isPlaceholder reports whether arguments only keep the place for those to come.
func isPlaceholder(arguments string) bool {
	arguments = strings.TrimSpace(arguments)
	return arguments == "" || (arguments[0] == '{' && strings.TrimSpace(arguments[1:]) == "}")
}
