package redact

import (
	"context"
	"slices"

	"toolgate.example/toolgate/internal/strictjson"
)

// likelyBlob is the length from which a string is classified before it is searched. A shorter
// one is classified only if it holds something, since few do.
const likelyBlob = 4096

// shortText is searched too quickly to be worth a look at the deadline.
const shortText = 32

// A rank says when a request's member is numbered. SDKs write members in any
// order, and a new turn must not change the numbers in what was sent before.
type rank int

const (
	preamble rank = iota // comes before the turns, wherever it is written
	written              // keeps its order
	latest               // the new turn, in an API that has it apart from the history
)

func rankOf(place *strictjson.Place) rank {
	for _, level := range place.Levels[:min(len(place.Levels), deepestBlock)] {
		switch {
		case level.Index >= 0, envelopeKeys[level.Key]:
		case preambleKeys[level.Key]:
			return preamble
		case latestKeys[level.Key]:
			return latest
		default:
			return written
		}
	}
	return written
}

// Request is [Redactor.JSON] for a request to a model, in any API. It leaves
// alone what the vendor needs as it is: see [classifier.keeps].
func (r *Redactor) Request(ctx context.Context, body strictjson.Value) ([]Replacement, error) {
	r.labels = nil // they point into an earlier message
	var byRank [latest + 1][]Replacement
	var places classifier
	count := 0
	for place := range body.PlacesWithNumbers() {
		if len(place.Raw()) >= likelyBlob && places.keeps(place) {
			continue
		}
		if len(place.Raw()) > shortText && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		matches := r.search(place)
		if len(matches) == 0 || places.keeps(place) {
			continue
		}
		count += countOf(matches)
		if count > MaxValues {
			return nil, ErrTooMany
		}
		at := rankOf(place)
		byRank[at] = r.appendMatches(byRank[at], place, matches, true)
	}
	// A repeat counts only after the first finding, so a new turn changes no earlier one.
	for at, found := range byRank {
		for i := range found {
			r.learn(&found[i], position{rank: rank(at), offset: found[i].Start})
		}
		r.assign(found)
	}
	found, err := r.withRepeats(ctx, body, sorted(slices.Concat(byRank[:]...)), places.keeps)
	return r.number(found), err
}

// Field is [Redactor.Text] for a field of a form. It leaves a credential or an id alone.
func (r *Redactor) Field(name, text string) []Replacement {
	if isCredential(name) || (requestIDKeys[name] && isWord(text)) {
		return nil
	}
	return r.Text(text)
}
