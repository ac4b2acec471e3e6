package dialect

import (
	"slices"
	"strings"
)

// A draft is a call whose pieces are still arriving.
type draft struct {
	id       string
	itemID   string // the Responses API has two
	index    int
	freeForm bool
	isOpen   bool
	names    []string // each that any client could take
	joined   strings.Builder
	pieces   strings.Builder
	given    []string // whole arguments, which came beside the pieces
	hosted   bool     // the vendor runs it
}

func (p *Proposals) newDraft(id string, index int) *draft {
	if p.drafts++; p.drafts > maxDrafts {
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
	d.pieces.WriteString(piece)
	if p.kept += len(name) + len(piece); p.kept > p.Limit || len(d.names) > MaxCalls {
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
	names, forms := d.names, d.given
	if joined := d.joined.String(); len(names) == 0 || joined != "" && !slices.Contains(names, joined) {
		names = append(slices.Clip(names), joined)
	}
	if pieces := d.pieces.String(); len(forms) == 0 || pieces != "" && !slices.Contains(forms, pieces) {
		forms = append(slices.Clip(forms), pieces)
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

// give adds whole arguments.
func (p *Proposals) give(d *draft, arguments string) {
	if !slices.Contains(d.given, arguments) {
		if d.given = append(d.given, arguments); len(d.given) > maxWrappers {
			p.fail("a call's arguments are given in many different forms")
		}
	}
}

// isPlaceholder reports whether arguments only keep the place for those to come.
func isPlaceholder(arguments string) bool {
	arguments = strings.TrimSpace(arguments)
	return arguments == "" || arguments[0] == '{' && strings.TrimSpace(arguments[1:]) == "}"
}
