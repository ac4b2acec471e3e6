package sensitive

import (
	"math"
	"sync"
)

// A trigger is a word at which a secret may stand, and the way to look there.
type trigger struct {
	word string // of three bytes or more, in any letter case
	kind string // of what it finds, unless a role gives that
	look func(text string, at int) span
}

// A span is the secret that a look found, or zero.
type span struct {
	start, end int
	kind       string
	isGeneral  bool
}

// An index finds all triggers in one pass, by a filter on each four bytes of the text.
type index struct {
	filter   [1 << filterBits / 64]uint64
	byGram   map[uint32][]*trigger
	triggers []trigger
}

const (
	filterBits = 18
	gramSize   = 4
	foldCase   = 0x20202020
)

// loadIndex reads the rules once, and only in a program that looks for secrets.
var loadIndex = sync.OnceValues(func() (*index, error) {
	triggers, err := tokenTriggers()
	if err != nil {
		return nil, err
	}
	triggers = append(triggers,
		trigger{"-----BEGIN ", "private-key", privateKeyAt},
		trigger{"eyJ", "jwt", jwtAt},
		trigger{"://", "", urlPasswordAt},
		trigger{"curl ", "", curlPasswordAt},
		trigger{"bearer ", "", bearerAt},
	)
	for _, name := range []string{"pass", "pwd", "secret", "token", "key", "auth", "credential"} {
		triggers = append(triggers, trigger{name, "", assignedAt})
	}
	x := &index{byGram: map[uint32][]*trigger{}, triggers: triggers}
	for i := range triggers {
		x.add(&triggers[i])
	}
	return x, nil
})

func (x *index) add(t *trigger) {
	if len(t.word) >= gramSize {
		x.addGram(gramOf(t.word), t)
		return
	}
	for next := range uint32(math.MaxInt8) {
		if next&foldCase != 0 {
			x.addGram(gramOf(t.word+"\x00")|next<<24, t)
		}
	}
}

func (x *index) addGram(gram uint32, t *trigger) {
	bit := filterBit(gram)
	x.filter[bit/64] |= 1 << (bit % 64)
	x.byGram[gram] = append(x.byGram[gram], t)
}

func gramOf(text string) uint32 {
	_ = text[3]
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24 | foldCase
}

func filterBit(gram uint32) uint32 {
	return gram * 0x9e3779b1 >> (32 - filterBits)
}

// next is the first offset at or after from that passes the filter, or -1.
func (x *index) next(text string, from int) int {
	if from+gramSize > len(text) {
		return -1
	}
	gram := gramOf(text[from:]) << 8
	rest := text[from+gramSize-1:]
	for i := range len(rest) {
		gram = gram>>8 | uint32(rest[i])<<24
		bit := filterBit(gram | foldCase)
		if x.filter[bit/64]&(1<<(bit%64)) != 0 {
			return from + i
		}
	}
	return -1
}

func (x *index) find(text string) []finding {
	search := search{text: text}
	for at := x.next(text, 0); at >= 0; at = x.next(text, max(at+1, search.resume)) {
		search.try(x.byGram[gramOf(text[at:])], at)
	}
	return search.found
}

// A search is the state of one pass over a text.
type search struct {
	text   string
	found  []finding
	resume int // the end of the last token or key, inside which nothing else is looked for
	placed int // the end of the last value found by its place, which may hold a token
}

// try keeps the longest secret that the triggers find at an offset.
func (s *search) try(triggers []*trigger, at int) {
	var best span
	for _, t := range triggers {
		if !hasPrefixFold(s.text[at:], t.word) {
			continue
		}
		found := t.look(s.text, at)
		if found.end > best.end {
			best = found
		}
	}
	if best.end == 0 || (best.isGeneral && best.end <= s.placed) {
		return
	}
	f := newFinding(s.text, best.start, best.end, best.kind, Secrets)
	f.isGeneral = best.isGeneral
	if best.isGeneral {
		f.Value = decodeValue(f.Value)
		s.placed = best.end
	} else {
		s.resume = best.end
	}
	s.found = append(s.found, f)
}
