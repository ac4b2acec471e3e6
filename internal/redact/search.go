package redact

import (
	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

const (
	// shortestNumber keeps counts and years from being searched.
	shortestNumber = 7
	// longestRepeat is the longest string that is remembered as clean.
	longestRepeat = 32
)

// A keyedText is a string as it was written, with the key whose value it is.
type keyedText struct{ key, raw string }

// cleanTexts remembers short strings in which nothing was found. Most strings of
// a message are the same few keys and words, such as "type" and "string".
type cleanTexts [128]keyedText

func (c *cleanTexts) slot(text keyedText) *keyedText {
	hash := len(text.key)*31 + len(text.raw)*7 + int(text.raw[0])*3 + int(text.raw[len(text.raw)-1])
	return &c[hash%len(c)]
}

// search returns the matches at a place, by their offsets in its decoded text.
func (r *Redactor) search(place *strictjson.Place) []sensitive.Match {
	switch {
	case place.Raw() == "":
		return nil
	case place.IsNumber:
		return r.searchNumber(place.Raw())
	case place.IsKey:
		return r.searchUnder("", place)
	}
	key, name := r.labels.namesOf(place)
	r.labels.note(place)
	if name != "" {
		if matches := r.searchUnder(name, place); len(matches) > 0 {
			return matches
		}
	}
	return r.searchUnder(key, place)
}

func (r *Redactor) searchUnder(key string, place *strictjson.Place) []sensitive.Match {
	text := keyedText{key: key, raw: place.Raw()}
	if len(text.raw) > longestRepeat {
		return r.detector.FindUnder(text.key, place.Text())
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

// searchNumber finds only what is the whole of a number, as a card's may be.
func (r *Redactor) searchNumber(number string) []sensitive.Match {
	if len(number) < shortestNumber {
		return nil
	}
	matches := r.detector.Find(number)
	if len(matches) != 1 || matches[0].End-matches[0].Start != len(number) {
		return nil
	}
	return matches
}
