package redact

import (
	"hash/maphash"
	"sync/atomic"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

// longestRepeat is the longest string that counts as short.
const longestRepeat = 32

// A keyedText is a string as it was written, with the key whose value it is.
type keyedText struct{ key, raw string }

// cleanTexts remembers a message's short strings in which nothing was found. Most
// strings of a message are the same few keys and words, such as "type" and "string".
type cleanTexts [128]keyedText

func (c *cleanTexts) slot(text keyedText) *keyedText {
	hash := len(text.key)*31 + len(text.raw)*7 + int(text.raw[0])*3 + int(text.raw[len(text.raw)-1])
	return &c[hash%len(c)]
}

// cleanHashes remembers the longer strings in which nothing was found, for the whole
// process: an agent sends all of its history again with each turn. It keeps no text,
// only 64 bits of a hash whose seed is the detector's own, and random.
var cleanHashes [1 << 16]atomic.Uint64

// searchUnder is [sensitive.Detector.FindUnder], unless the text is known to be clean.
func (r *Redactor) searchUnder(key string, place *strictjson.Place) []sensitive.Match {
	text := keyedText{key: key, raw: place.Raw()}
	if len(text.raw) > longestRepeat {
		return r.searchLong(text, place)
	}
	slot := r.clean.slot(text)
	if *slot == text {
		return nil
	}
	matches := r.detector.FindUnder(text.key, place.Text())
	if len(matches) == 0 {
		*slot = text
	}
	return matches
}

func (r *Redactor) searchLong(text keyedText, place *strictjson.Place) []sensitive.Match {
	hash := maphash.Comparable(r.detector.Seed(), text)
	slot := &cleanHashes[hash%uint64(len(cleanHashes))]
	if slot.Load() == hash {
		return nil
	}
	matches := r.detector.FindUnder(text.key, place.Text())
	if len(matches) == 0 {
		slot.Store(hash)
	}
	return matches
}
