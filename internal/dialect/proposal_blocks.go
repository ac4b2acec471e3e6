package dialect

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A blockKey finds a call in the formats that open and close each one.
type blockKey struct {
	format Format
	index  int
}

// begin opens a call. Its arguments may be given at once, or only seem to be.
func (p *Proposals) begin(key blockKey, id, name string, arguments value) *draft {
	d := p.newDraft(id, key.index)
	earlier := p.blocks[key]
	p.finish(key)
	if earlier != nil && !earlier.hosted && len(earlier.given) == 0 {
		// A client that goes by the index gives the new pieces to the earlier call.
		if pieces := earlier.pieces.String(); isPlaceholder(pieces) {
			d.names = slices.Clone(earlier.names)
		} else if !json.Valid([]byte(pieces)) {
			p.fail("a call's index is used again before its arguments are whole")
		}
	}
	p.setBlock(key, d)
	p.extend(d, name, "")
	if text := argumentText(arguments); !isPlaceholder(text) {
		d.opening = text
		p.give(d, text)
	}
	// Anthropic's SDKs may end up with {} if a block opens with other bytes, or takes an earlier one's index.
	if key.format == FormatAnthropic && ((arguments.Present() && arguments.Raw != "{}") || earlier != nil) {
		d.opening = strings.Clone(arguments.Raw)
	}
	return d
}

func (p *Proposals) setBlock(key blockKey, d *draft) {
	if p.blocks == nil {
		p.blocks = map[blockKey]*draft{}
	}
	p.blocks[key] = d
}

// beginHosted marks a call that the vendor runs, whose pieces need no look.
func (p *Proposals) beginHosted(key blockKey) {
	if earlier := p.blocks[key]; earlier == nil {
		d := p.newDraft("", key.index)
		d.hosted = true
		p.setBlock(key, d)
	} else if !earlier.hosted {
		p.fail("a call's index is used again, for one that the vendor runs")
	}
}

// carry adds a piece of the arguments.
func (p *Proposals) carry(key blockKey, name, piece string) {
	switch d := p.blocks[key]; {
	case (d != nil && d.hosted) || (name == "" && piece == ""):
	case d == nil || !d.isOpen:
		p.fail("arguments arrive for a call that is not open")
	default:
		if piece != "" {
			p.sameLabel(&d.label)
		}
		// Anthropic's SDKs skip a piece that has no type.
		if key.format == FormatAnthropic && !strings.HasSuffix(p.label, "input_json_delta") {
			p.fail(skippedPiece)
		} else if key.format == FormatAnthropic && d.opening != "" {
			p.give(d, "{}")
		}
		p.extend(d, name, piece)
	}
}

func (p *Proposals) finish(key blockKey) {
	if d := p.blocks[key]; p.settle(d) {
		p.readings(cmp.Or(d.id, strconv.Itoa(key.index)), d)
	}
}

func (p *Proposals) finishBlocks() {
	for _, key := range slices.SortedFunc(maps.Keys(p.blocks), func(a, b blockKey) int { return a.index - b.index }) {
		p.finish(key)
	}
}

// content reads a whole message of Anthropic's or of Converse's.
func (p *Proposals) content(list value) {
	for _, block := range list.Objects() {
		block = block.Indexed()
		if p.get(block, "type").Text() == "tool_use" {
			p.Format = FormatAnthropic
			for _, name := range p.toolUseNames(block) {
				p.wholeCall("", name, p.get(block, "input"))
			}
		}
		if use := p.get(block, "toolUse"); use.IsObject() && p.get(use, "type").Text() != "server_tool_use" {
			p.Format = FormatConverse
			p.wholeCall("", p.get(use, "name").Text(), p.get(use, "input"))
		}
	}
}

// placed refuses a call's event whose index clients would read in different ways.
func (p *Proposals) placed(position value) {
	if !isPlainIndex(position) {
		p.fail(misplacedPiece)
	}
}
