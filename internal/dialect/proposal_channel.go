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
	indexed  []*indexedDraft
	sequence []*draft
}

type indexedDraft struct {
	*draft
	first *draft // where the sequence put its first piece
	mixed bool   // and it put a later one elsewhere
}

func (p *Proposals) channel(choice int, kind string) *channel {
	for _, c := range p.channels {
		if c.choice == choice && c.kind == kind {
			return c
		}
	}
	p.channels = append(p.channels, &channel{choice: choice, kind: kind})
	return p.channels[len(p.channels)-1]
}

func (c *channel) add(p *Proposals, entry, nameValue, pieceValue value) {
	if p.sameLabel(&c.label); p.chat.unclear {
		p.fail(misplacedPiece)
	}
	// Some servers give an object for arguments, which clients keep only if it comes with the name.
	if p.chat.resumes() || pieceValue.Present() && !pieceValue.IsString() && nameValue.Text() == "" {
		p.fail(skippedPiece)
	}
	position, name, piece := p.get(entry, "index"), nameValue.Text(), argumentText(pieceValue)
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
		at, c.indexed = len(c.indexed), append(c.indexed, &indexedDraft{draft: &draft{index: index(position)}, first: next})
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
		if latest == nil || id != "" && d.id == id && latest.id != id {
			latest = d
		}
	}
	if latest == nil || name == "" || len(latest.names) == 0 {
		return latest
	}
	if id != "" && id != latest.id || latest.closed && (piece == "" && id == "" || strings.HasPrefix(piece, "{")) {
		return nil
	}
	return latest
}

func (p *Proposals) finishChannels(which func(*channel) bool) {
	for _, c := range p.channels {
		if !which(c) {
			continue
		}
		identity := func(d *draft) string { return c.kind + strconv.Itoa(c.choice) + "/" + strconv.Itoa(d.index) }
		for _, d := range c.sequence {
			if p.settle(d) {
				p.readings(identity(d), d)
			}
		}
		for _, d := range c.indexed {
			// Several calls that run together into no JSON are nothing that a client could use.
			if text := d.pieces.String(); p.settle(d.draft) && (!d.mixed || d.freeForm || text == "" || json.Valid([]byte(text))) {
				p.readings(identity(d.draft), d.draft)
			}
		}
	}
}
