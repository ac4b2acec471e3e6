package flow

import (
	"iter"
	"math/bits"
	"strings"
)

const (
	// separator stands between the texts of a haystack. No valid UTF-8 holds it.
	separator = "\n\xff\n"
	// gram is how many bytes the index files a place under.
	gram = 4
	// scansBeforeIndex is about how many scans cost as much as building the index.
	scansBeforeIndex = 8
	// effortPerByte bounds the work of all searches, for each byte of the text and of the needles.
	effortPerByte = 256
	// effortPerPlace is the cost of looking at the surroundings of one place.
	effortPerPlace = 16
)

// A haystack is a text that many values are looked for in. After the first
// few it builds an index, so that time is not the product of text and values.
type haystack struct {
	text  string
	scans int
	spent int

	// The index: for each hash of a gram its first place and their number, and for each place the next.
	first, count, next []int32
	shift              int
}

// isExhausted reports whether searches have been cut short, so that finding nothing proves nothing.
func (h *haystack) isExhausted() bool { return h.spent > effortPerByte*(len(h.text)+reach) }

// places yields the offsets of a needle, in order.
func (h *haystack) places(needle string) iter.Seq[int] {
	h.spent -= effortPerByte * len(needle)
	h.scans++
	if h.scans <= scansBeforeIndex || len(needle) < gram || len(h.text) < gram {
		return h.scanned(needle)
	}
	if h.first == nil {
		h.buildIndex()
	}
	return h.indexed(needle)
}

func (h *haystack) scanned(needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; from < len(h.text) && !h.isExhausted(); {
			skipped := strings.Index(h.text[from:], needle)
			if skipped < 0 {
				h.spent += (len(h.text) - from) / effortPerPlace
				return
			}
			h.spent += skipped/effortPerPlace + len(needle) + effortPerPlace
			if !yield(from + skipped) {
				return
			}
			from += skipped + 1
		}
	}
}

// indexed tries the places of the needle's rarest gram.
func (h *haystack) indexed(needle string) iter.Seq[int] {
	rarest := 0
	for i := range len(needle) - gram + 1 {
		if h.count[h.hash(needle[i:])] < h.count[h.hash(needle[rarest:])] {
			rarest = i
		}
	}
	return func(yield func(int) bool) {
		for place := h.first[h.hash(needle[rarest:])]; place > 0 && !h.isExhausted(); place = h.next[place-1] {
			h.spent += len(needle) + effortPerPlace
			at := int(place) - 1 - rarest
			if at >= 0 && strings.HasPrefix(h.text[at:], needle) && !yield(at) {
				return
			}
		}
	}
}

// buildIndex counts places from 1, so that 0 ends a list.
func (h *haystack) buildIndex() {
	width := bits.Len(uint(len(h.text) / gram))
	h.shift = 32 - width
	h.first = make([]int32, 1<<width)
	h.count = make([]int32, 1<<width)
	h.next = make([]int32, len(h.text))
	for i := len(h.text) - gram; i >= 0; i-- {
		hash := h.hash(h.text[i:])
		h.next[i] = h.first[hash]
		h.first[hash] = int32(i + 1) //nolint:gosec // a body is far under 2 GiB
		h.count[hash]++
	}
}

func (h *haystack) hash(text string) uint32 {
	word := uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16 | uint32(text[3])<<24
	return (word * 0x9e3779b1) >> h.shift
}

// firstWhole returns the first offset at which a needle stands whole, or -1.
func (h *haystack) firstWhole(n needle) int {
	for at := range h.places(n.text) {
		if n.standsAt(h.text, at) {
			return at
		}
	}
	return -1
}
