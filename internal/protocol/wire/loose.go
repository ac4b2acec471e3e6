package wire

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/strictjson"
)

// maxStrayDepth bounds the search for invalid UTF-8, which scans the text once for each level.
const maxStrayDepth = 16

var (
	errStrayByte            = errors.New("a key, a type or a name in it is not valid UTF-8")
	errStrayByteInArguments = errors.New("not valid UTF-8")
)

// markerSuffixes end the keys whose values tell clients whether something is a call, and which.
var markerSuffixes = []string{"type", "name", "namespace", "id", "object", "status", "execution", "actiongroup", "function"}

// checkLooseEvent is for an event that only a lenient client can read. Some of
// those replace invalid UTF-8 and some drop it, so it may stand only where
// neither changes which calls there are.
func (a *Assembler) checkLooseEvent(root Value) {
	if utf8.ValidString(root.Raw) {
		return
	}
	a.sawStrayByte = true
	if hasStrayMarker(root, 0) {
		a.Fail(errStrayByte)
	}
}

// hasStrayMarker reports whether a key, or a value that marks a call, may have invalid UTF-8.
func hasStrayMarker(value Value, depth int) bool {
	if value.IsString() || utf8.ValidString(value.Raw) {
		return false
	}
	if depth == maxStrayDepth {
		return true
	}
	for _, element := range value.Elements() {
		if hasStrayMarker(element, depth+1) {
			return true
		}
	}
	for key, member := range value.Members() {
		switch {
		case mayHaveStrayByte(key):
			return true
		case strings.HasSuffix(key, "logprobs"): // tokens, which may be half a character
		case member.IsString() && isMarker(key) && !utf8.ValidString(member.Raw):
			return true
		case hasStrayMarker(member, depth+1):
			return true
		}
	}
	return false
}

func isMarker(key string) bool {
	key = strictjson.Fold(key)
	return slices.ContainsFunc(markerSuffixes, func(suffix string) bool { return strings.HasSuffix(key, suffix) })
}

// mayHaveStrayByte finds invalid UTF-8, and the U+FFFD that decoding makes of it.
func mayHaveStrayByte(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }

// A span is a part of a draft's pieces, by its offsets.
type span struct{ start, end int }

// noteLoosePiece is for a piece that is about to be added, in an event that a strict client may skip.
func (d *Draft) noteLoosePiece(piece string) {
	start := d.pieces.Len()
	if last := len(d.loosePieces) - 1; last >= 0 && d.loosePieces[last].end == start {
		d.loosePieces[last].end += len(piece)
		return
	}
	d.loosePieces = append(d.loosePieces, span{start: start, end: start + len(piece)})
}

// strictPieces returns the pieces as a client has them that skips what it cannot parse.
func (d *Draft) strictPieces() string {
	pieces := d.Pieces()
	if len(d.loosePieces) == 0 {
		return pieces
	}
	var kept strings.Builder
	from := 0
	for _, skipped := range d.loosePieces {
		kept.WriteString(pieces[from:skipped.start])
		from = skipped.end
	}
	kept.WriteString(pieces[from:])
	return kept.String()
}
