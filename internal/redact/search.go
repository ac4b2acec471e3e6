package redact

import (
	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

// shortestNumber keeps counts and years from being searched.
const shortestNumber = 7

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
