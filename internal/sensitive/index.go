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

// A span is the secret that a look found. Without a kind it is a token's likeness, which need not be read again.
type span struct {
	start, end int
	kind       string
	isGeneral  bool
}

// An index finds all triggers in one pass, by a filter on each four bytes of the text.
type index struct {
	filter   [1 << filterBits]uint8
	byStart  [1 << startBits][]*trigger
	triggers []trigger
}

const (
	filterBits = 17
	startBits  = 11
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
		trigger{"-----END ", "private-key", keyTailAt},
		trigger{"eyJ", "jwt", jwtAt},
		trigger{"://", "", urlPasswordAt},
		trigger{"curl ", "", curlPasswordAt},
		trigger{"bearer ", "", bearerAt},
		trigger{"mysql", "", mysqlPasswordAt},
		trigger{"sig=", "", signatureAt},
		trigger{"cookie:", "", sessionCookieAt},
		trigger{"machine", "", netrcPasswordAt},
		trigger{"default", "", netrcPasswordAt},
	)
	for _, port := range pgpassPorts {
		triggers = append(triggers, trigger{port, "", pgpassPasswordAt})
	}
	for _, name := range []string{"pass", "pwd", "secret", "token", "key", "auth", "credential"} {
		triggers = append(triggers, trigger{name, "", assignedAt})
	}
	x := &index{triggers: triggers}
	for i := range triggers {
		x.add(&triggers[i])
	}
	return x, nil
})

func (x *index) add(t *trigger) {
	gram := gramOf(t.word + " ")
	x.byStart[startOf(gram)] = append(x.byStart[startOf(gram)], t)
	if len(t.word) >= gramSize {
		x.filter[slot(gram)] = 1
		return
	}
	for next := range uint32(math.MaxInt8) {
		x.filter[slot(gram|next<<24)] = 1
	}
}

// startOf is a hash of a gram's first three bytes, which every trigger has.
func startOf(gram uint32) uint32 {
	return slot(gram<<8) >> (filterBits - startBits)
}

func gramOf(text string) uint32 {
	_ = text[3]
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24 | foldCase
}

func slot(gram uint32) uint32 {
	return gram * 0x9e3779b1 >> (32 - filterBits)
}

// next is the first offset at or after from that passes the filter, or -1.
func (x *index) next(text string, from int) int {
	// Four offsets at a time share one load and one branch.
	rest := text[from:]
	for len(rest) >= 8 {
		eight := uint64(rest[0]) | uint64(rest[1])<<8 | uint64(rest[2])<<16 | uint64(rest[3])<<24 |
			uint64(rest[4])<<32 | uint64(rest[5])<<40 | uint64(rest[6])<<48 | uint64(rest[7])<<56
		eight |= foldCase<<32 | foldCase
		passed := x.test(uint32(eight)) | x.test(uint32(eight>>8)) | x.test(uint32(eight>>16)) | x.test(uint32(eight>>24))
		if passed != 0 {
			break
		}
		rest = rest[4:]
	}
	for ; len(rest) >= gramSize; rest = rest[1:] {
		if x.test(gramOf(rest)) != 0 {
			return len(text) - len(rest)
		}
	}
	return -1
}

// test is 1 for a gram that may start a trigger, and otherwise 0.
func (x *index) test(gram uint32) uint8 {
	return x.filter[slot(gram)]
}

func (x *index) find(text string) []finding {
	search := search{text: text}
	for at := x.next(text, 0); at >= 0 && !isFull(search.found); at = x.next(text, max(at+1, search.resume)) {
		search.try(x.byStart[startOf(gramOf(text[at:]))], at)
	}
	if search.hasManifest {
		return appendSecretData(search.found, text)
	}
	return search.found
}

// A search is the state of one pass over a text.
type search struct {
	text   string
	found  []finding
	resume int // the end of the last token or key, inside which nothing else is looked for
	placed int // the end of the last value found by its place, which may hold a token

	hasManifest bool // of a Kubernetes Secret
}

// try keeps the longest secret that the triggers find at an offset.
func (s *search) try(triggers []*trigger, at int) {
	var best span
	for _, t := range triggers {
		if !hasPrefixFold(s.text[at:], t.word) {
			continue
		}
		s.hasManifest = s.hasManifest || isSecretKind(s.text, at)
		found := t.look(s.text, at)
		if found.kind == "" {
			s.resume = max(s.resume, found.end)
		} else if found.end > best.end {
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
