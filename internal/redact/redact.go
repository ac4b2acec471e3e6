package redact

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

const (
	// MaxPaths is how many strings of one message get a path, which bounds a decision's size.
	MaxPaths = 50
	// maxStep is the longest key that a path shows.
	maxStep = 100
)

// A Redactor serves one message, whose distinct values it numbers from 1. It is not safe for concurrent use.
type Redactor struct {
	detector *sensitive.Detector
	// placeholders are by the value that each stands for.
	placeholders map[string]string
	paths        int
	labels       labels
	repeats      *repeats // nil until a secret is found that could stand again without its name
	isOverLimit  bool     // a plain text had too many values
}

// A Replacement is one value that was found. It does not show that value.
type Replacement struct {
	// Start and End are offsets in the text or the JSON that was searched.
	Start, End  int
	Placeholder string
	Kind, Class string
	// Listed marks the first replacement in each of the first [MaxPaths] JSON strings that have one.
	Listed bool
	// Path is then the JSON pointer to the string or, for a key, to its object. Its keys are redacted.
	Path string

	value string
	quote string // around the placeholder of a bare number
}

// A Skip picks the keys and strings that are not searched.
type Skip func(*strictjson.Place) bool

// New returns a Redactor that has seen no value.
func New(detector *sensitive.Detector) *Redactor { return &Redactor{detector: detector} }

// Text returns the replacements for a plain text, in order. Past [MaxValues], one replaces all of it.
func (r *Redactor) Text(text string) []Replacement {
	matches := r.detector.Find(text)
	if countOf(matches) > MaxValues {
		return r.hideAll(text)
	}
	found := slices.Grow([]Replacement(nil), len(matches))
	for _, match := range matches {
		found = append(found, replacementOf(&match))
		r.learn(&found[len(found)-1], anywhere)
	}
	var repeated []Replacement
	if r.repeats != nil {
		repeated = r.repeats.inText(text)
	}
	isCutShort := len(repeated) > MaxValues
	found = joined(found, repeated)
	if isCutShort || len(found) > MaxValues {
		return r.hideAll(text)
	}
	return r.number(found)
}

// JSON returns the replacements for the keys, strings and numbers of a value, in order.
// skip may be nil. It fails if ctx ends, or with [ErrTooMany].
func (r *Redactor) JSON(ctx context.Context, value strictjson.Value, skip Skip) ([]Replacement, error) {
	r.labels = nil // they point into an earlier message
	var found []Replacement
	for place := range value.PlacesWithNumbers() {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if skip != nil && skip(place) {
			continue
		}
		matches := r.search(place)
		if len(found)+countOf(matches) > MaxValues {
			return nil, ErrTooMany
		}
		found = r.appendMatches(found, place, matches, true)
	}
	for i := range found {
		r.learn(&found[i], anywhere)
	}
	found, err := r.withRepeats(ctx, value, found, skip)
	return r.number(found), err
}

// Apply returns the text, or the JSON, with its replacements made.
func Apply(text string, replacements []Replacement) string {
	if len(replacements) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	end := 0
	for i := range replacements {
		out.WriteString(text[end:replacements[i].Start])
		out.WriteString(replacements[i].Placeholder)
		end = replacements[i].End
	}
	out.WriteString(text[end:])
	return out.String()
}

// appendMatches adds the replacements for a place's matches. They have no placeholder yet.
func (r *Redactor) appendMatches(found []Replacement, place *strictjson.Place, matches []sensitive.Match, lists bool) []Replacement {
	found = slices.Grow(found, len(matches))
	offsets := place.Offsets()
	for i, match := range matches {
		replacement := replacementOf(&match)
		replacement.Start = offsets.Seek(match.Start)
		replacement.End = offsets.Seek(match.End)
		replacement.quote = sensitive.EscapeQuote(match.Quote)
		if place.IsNumber {
			replacement.quote = `"`
		}
		if lists && i == 0 && r.paths < MaxPaths {
			r.paths++
			replacement.Listed = true
			replacement.Path = r.pointer(place)
		}
		found = append(found, replacement)
	}
	return found
}

func replacementOf(match *sensitive.Match) Replacement {
	return Replacement{Start: match.Start, End: match.End, Kind: match.Kind, Class: match.Class, value: strings.Clone(match.Value), quote: match.Quote}
}

// assign gives each new value the next number.
func (r *Redactor) assign(found []Replacement) {
	if r.placeholders == nil && len(found) > 0 {
		r.placeholders = map[string]string{}
	}
	for i := range found {
		value := found[i].value
		if r.placeholders[value] == "" {
			r.placeholders[value] = sensitive.Placeholder(found[i].Kind, len(r.placeholders)+1)
		}
	}
}

// number gives each replacement its placeholder. A value keeps the one that it got first.
func (r *Redactor) number(found []Replacement) []Replacement {
	r.assign(found)
	for i := range found {
		found[i].Placeholder = found[i].quote + r.placeholders[found[i].value] + found[i].quote
		found[i].value = ""
	}
	return found
}

// pointer is the path to a place. A key that holds a finding, or is very long, stands as "*".
func (r *Redactor) pointer(place *strictjson.Place) string {
	levels := place.Levels
	if place.IsKey {
		levels = levels[:len(levels)-1]
	}
	var pointer strings.Builder
	for _, level := range levels {
		switch {
		case level.Index >= 0:
			pointer.WriteString("/" + strconv.Itoa(level.Index))
		case len(level.Key) > maxStep || len(r.detector.Find(level.Key)) > 0:
			pointer.WriteString("/*")
		default:
			pointer.WriteString(strictjson.Step(level.Key))
		}
	}
	return pointer.String()
}
