package dialect

import "strings"

// chatOrder watches for streams in which a client that keeps choices and calls
// in lists, as OpenAI's SDK for Python does, would not follow their indexes.
type chatOrder struct {
	unclear bool // a later piece could land in another call
	several bool // some call has an index above 0
	counted bool // some call has an index other than -1

	id      string // the first that a chunk had
	foreign bool   // the present chunk has another, so OpenAI's SDK for Go drops it
	dropped bool   // a piece came in such a chunk
}

func (o *chatOrder) chunk(id string, skipped bool) {
	if o.id == "" && !skipped {
		o.id = strings.Clone(id)
	}
	o.foreign = id != o.id
}

// resumes reports whether a client takes the present piece and dropped an
// earlier one. A server that gives each chunk a new id never comes back.
func (o *chatOrder) resumes() bool {
	o.dropped = o.dropped || o.foreign
	return o.dropped && !o.foreign
}

// place checks the index of one entry in a chunk's calls. gap is the last
// index in the chunk that left some out, or 0; place returns the new one.
//
// Such a client appends a call whose index is past its list's end, and then
// raises, unless the same chunk goes on to fill the list. So a stream that only
// counts from 1, as some routers' do, misleads nobody.
func (p *Proposals) place(choice int, entry value, gap int) int {
	position := p.get(entry, "index")
	number := index(position)
	isLast := position.Raw == "-1" // which other clients read as the first
	renames := isLast && p.chat.counted && p.get(p.get(entry, "function"), "name").Text() != ""
	if (!isPlainIndex(position) && (!isLast || p.chat.several)) || renames || (gap > 0 && number <= gap) {
		p.chat.unclear = true
	}
	p.chat.several = p.chat.several || number > 0
	p.chat.counted = p.chat.counted || (position.Present() && !isLast)
	if p.chat.unclear && p.Holding() {
		p.fail(misplacedPiece)
	}
	if c := p.findChannel(choice, "function"); number > 0 && (c == nil || number > c.filled) {
		return number
	}
	return gap
}
