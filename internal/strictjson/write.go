package strictjson

import (
	"encoding/binary"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Quote returns text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func Quote(text string) string { return string(AppendQuote(make([]byte, 0, len(text)+2), text)) }

// AppendQuote is [Quote] into a buffer.
func AppendQuote(out []byte, text string) []byte {
	if needsNoEscape(text) {
		out = append(out, '"')
		out = append(out, text...)
		return append(out, '"')
	}
	// Passing out to jsontext would move every caller's buffer to the heap.
	quoted, _ := jsontext.AppendQuote(nil, text)
	return append(out, quoted...)
}

func needsNoEscape(text string) bool {
	rest := bytesOf(text)
	for len(rest) >= 8 && special(binary.LittleEndian.Uint64(rest)) == 0 {
		rest = rest[8:]
	}
	for _, c := range rest {
		if c < ' ' || c >= utf8.RuneSelf || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// AppendText adds a member, after a comma, unless its text is empty. The key needs no escape.
func AppendText(out []byte, key, text string) []byte {
	if text == "" {
		return out
	}
	out = append(out, `,"`...)
	out = append(out, key...)
	out = append(out, `":`...)
	return AppendQuote(out, text)
}

// Canonical is the form of RFC 8785, except that large integers stay exact.
func Canonical(text string) ([]byte, error) {
	canonical := jsontext.Value(text)
	err := canonical.Canonicalize(jsontext.CanonicalizeRawInts(false))
	return canonical, err
}
