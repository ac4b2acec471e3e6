package redact

import (
	"hash/maphash"
	"sync/atomic"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

// A keyedText is a string as it was written, with the key whose value it is.
type keyedText struct{ key, raw string }

// cleanTexts remembers the strings in which nothing was found, for the whole process:
// an agent sends all of its history again with each turn. It keeps no text, only
// 64 bits of a hash whose seed is the detector's own, and random.
var cleanTexts [1 << 16]atomic.Uint64

// searchUnder is [sensitive.Detector.FindUnder], unless the text is known to be clean.
func (r *Redactor) searchUnder(key string, place *strictjson.Place) []sensitive.Match {
	hash := maphash.Comparable(r.detector.Seed(), keyedText{key: key, raw: place.Raw()})
	slot := &cleanTexts[hash%uint64(len(cleanTexts))]
	if slot.Load() == hash {
		return nil
	}
	matches := r.detector.FindUnder(key, place.Text())
	if len(matches) == 0 {
		slot.Store(hash)
	}
	return matches
}
