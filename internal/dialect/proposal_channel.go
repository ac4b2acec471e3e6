package dialect

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// A channel is one choice's calls of one kind. Most clients group the pieces
// by their index. Some servers leave it out or reuse it, so other clients start
// a new call wherever a new name or id comes. A channel does both.
type channel struct {
	choice   int
	kind     string
	label    string // of the events that brought its pieces
	filled   int    // every index below it has had a piece
	leading  int    // the first index in its last chunk, or noCall
	indexed  []*indexedDraft
	sequence []*draft
}

const noCall = -2 // since -1 is an index

type indexedDraft struct {
	*draft
	first *draft // where the sequence put its first piece
	mixed bool   // and it put a later one elsewhere
}

// findChannel returns nil if no piece has come. Only pieces open a channel, so the limit on calls bounds them.
func (p *Proposals) findChannel(choice int, kind string) *channel {
	for _, c := range p.channels {
		if c.choice == choice && c.kind == kind {
			return c
		}
	}
	return nil
}

func (p *Proposals) channel(choice int, kind string) *channel {
	if c := p.findChannel(choice, kind); c != nil {
		return c
	}
	p.channels = append(p.channels, &channel{choice: choice, kind: kind, leading: noCall})
	return p.channels[len(p.channels)-1]
}

func (c *channel) add(p *Proposals, entry, nameValue, pieceValue value) {
	p.sameLabel(&c.label)
	if p.chat.unclear {
		p.fail(misplacedPiece)
	}
	if p.chat.foreign && !p.chat.dropped { // for one client, the call ends here
		c.turnTo(p, noCall)
	}
	// Some servers give an object for arguments, which clients keep only if it comes with the name.
	if p.chat.resumes() || (pieceValue.Present() && !pieceValue.IsString() && nameValue.Text() == "") {
		p.fail(skippedPiece)
	}
	position := p.get(entry, "index")
	name := nameValue.Text()
	piece := argumentText(pieceValue)
	if index(position) == c.filled {
		c.filled++
	}
	next := c.inSequence(position, p.get(entry, "id").Text(), name, piece)
	if next == nil {
		next = p.newDraft(p.get(entry, "id").Text(), index(position))
		c.sequence = append(c.sequence, next)
	}
	at := slices.IndexFunc(c.indexed, func(d *indexedDraft) bool { return d.index == index(position) })
	if at < 0 {
		at = len(c.indexed)
		c.indexed = append(c.indexed, &indexedDraft{draft: &draft{index: index(position)}, first: next})
	}
	c.indexed[at].mixed = c.indexed[at].mixed || c.indexed[at].first != next
	kept := p.kept
	for _, d := range [...]*draft{next, c.indexed[at].draft} {
		p.kept = kept // the two groupings count once
		d.freeForm = c.kind == "custom"
		d.joined.WriteString(name)
		p.extend(d, name, piece)
	}
}

// inSequence returns the call that a piece continues, or nil if it starts one.
func (c *channel) inSequence(position value, id, name, piece string) (latest *draft) {
	for _, d := range slices.Backward(c.sequence) {
		if position.Present() && d.index != index(position) {
			continue
		}
		if latest == nil || (id != "" && d.id == id && latest.id != id) {
			latest = d
		}
	}
	if latest == nil || name == "" || len(latest.names) == 0 {
		return latest
	}
	if (id != "" && id != latest.id) || (latest.closed && ((piece == "" && id == "") || strings.HasPrefix(piece, "{"))) {
		return nil
	}
	return latest
}

// turnTo notes the index that a chunk leads with. OpenAI's SDKs report the one
// before as finished, so names that have run together there may be called with
// the arguments so far, whatever later pieces make of them.
func (c *channel) turnTo(p *Proposals, leading int) {
	left := c.leading
	c.leading = leading
	if left == leading || left == noCall {
		return
	}
	for _, d := range c.indexed {
		if d.index == max(left, 0) && d.isOpen && d.closed && len(d.names) > 0 && d.joined.Len() > len(d.names[0]) {
			text := d.pieces.String()
			p.keep(d.joined.Len() + len(text))
			if json.Valid([]byte(text)) {
				p.propose(c.identity(d.draft), p.reader.callFromJSON(d.joined.String(), text))
			}
		}
	}
}

func (c *channel) identity(d *draft) string {
	return c.kind + strconv.Itoa(c.choice) + "/" + strconv.Itoa(d.index)
}

func (p *Proposals) finishChannels(which func(*channel) bool) {
	for _, c := range p.channels {
		if !which(c) {
			continue
		}
		for _, d := range c.sequence {
			if p.settle(d) {
				p.readings(c.identity(d), d)
			}
		}
		for _, d := range c.indexed {
			// Several calls that run together into no JSON are nothing that a client could use.
			if text := d.pieces.String(); p.settle(d.draft) && (!d.mixed || d.freeForm || text == "" || json.Valid([]byte(text))) {
				p.readings(c.identity(d.draft), d.draft)
			}
		}
	}
}
