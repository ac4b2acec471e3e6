package redact

import (
	"context"
	"encoding/base64"
	"slices"
	"strings"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/strictjson"
)

const byteOrderMark = "\ufeff"

// A Result is a text of a tool's, once it is redacted.
type Result struct {
	Text string
	// Paths are those of the strings that changed. Plain text has one, which is empty.
	Paths []string
}

// Body redacts what a route's handler answers: JSON, or else plain text.
func (r *Redactor) Body(ctx context.Context, body string) (Result, error) {
	return r.result(body, func(value strictjson.Value) ([]Replacement, error) { return r.JSON(ctx, value, isEncodedFile) })
}

// Message redacts what an MCP server sends: one JSON-RPC message, or a batch.
func (r *Redactor) Message(ctx context.Context, message string) (Result, error) {
	return r.result(message, func(value strictjson.Value) ([]Replacement, error) {
		var blobs []Replacement
		var roles messageRoles
		lastBlob := 0 // the message may be walked twice
		found, err := r.JSON(ctx, value, func(place *strictjson.Place) bool {
			switch roles.of(place) {
			case roleText:
				return isEncodedFile(place)
			case roleBlob:
				if place.Start > lastBlob {
					lastBlob = place.Start
					blobs = r.appendBlob(blobs, place)
				}
			default:
			}
			return true
		})
		return sorted(append(found, blobs...)), err
	})
}

// result searches a text as JSON where it is an object, an array or a string.
func (r *Redactor) result(text string, search func(strictjson.Value) ([]Replacement, error)) (Result, error) {
	trimmed := strings.TrimLeft(strings.TrimPrefix(text, byteOrderMark), " \t\r\n")
	value, parseErr := strictjson.ParseLenient(trimmed)
	if isJSON := parseErr == nil && (value.IsObject() || value.IsArray() || value.IsString()); !isJSON {
		result := r.plain(text)
		if r.isOverLimit {
			return Result{Text: text}, ErrTooMany
		}
		return result, nil
	}
	found, err := search(value)
	if r.isOverLimit { // in a blob
		err = ErrTooMany
	}
	if err != nil || len(found) == 0 {
		return Result{Text: text}, err
	}
	result := Result{Text: text[:len(text)-len(trimmed)] + Apply(trimmed, found)}
	for i := range found {
		if found[i].Listed {
			result.Paths = append(result.Paths, found[i].Path)
		}
	}
	return result, nil
}

func (r *Redactor) plain(text string) Result {
	var redacted string
	if frames := dockerFrames(text); frames != nil {
		redacted = r.framed(frames)
	} else {
		redacted = Apply(text, r.Text(text))
	}
	if redacted == text {
		return Result{Text: text}
	}
	return Result{Text: redacted, Paths: []string{""}}
}

// appendBlob replaces a resource's base64 as a whole, if that is a text with something to redact.
func (r *Redactor) appendBlob(blobs []Replacement, place *strictjson.Place) []Replacement {
	content, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(place.Text(), "=\r\n"))
	if err != nil || !utf8.Valid(content) || slices.Contains(content, 0) {
		return blobs
	}
	redacted := r.plain(string(content))
	if len(redacted.Paths) == 0 {
		return blobs
	}
	blob := Replacement{Start: place.Start, End: place.End, Placeholder: base64.StdEncoding.EncodeToString([]byte(redacted.Text))}
	if len(blobs) < MaxPaths {
		blob.Listed = true
		blob.Path = r.pointer(place)
	}
	return append(blobs, blob)
}

// Values counts the distinct values that have a placeholder.
func (r *Redactor) Values() int { return len(r.placeholders) }

// fileOpenings are how PNG, JPEG, GIF, RIFF, PDF, MP3, Ogg, ZIP and gzip open in base64.
var fileOpenings = []string{"iVBORw0K", "/9j/", "R0lGOD", "UklGR", "JVBERi0", "SUQz", "T2dnU", "UEsDB", "H4sI"}

// isEncodedFile reports whether a string is all the base64 of a binary file, bare or in a data URL.
func isEncodedFile(place *strictjson.Place) bool {
	text := place.Text()
	if strings.HasPrefix(text, "data:") {
		_, text, _ = strings.Cut(text, ";base64,")
	}
	if !slices.ContainsFunc(fileOpenings, func(opening string) bool { return strings.HasPrefix(text, opening) }) {
		return false
	}
	_, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(text, "=\r\n"))
	return err == nil
}
