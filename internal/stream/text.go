package stream

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// sniffedText is how much of a body tells whether it is text.
const sniffedText = 1024

var (
	textWords   = []string{"text/", "json", "xml", "yaml", "toml", "javascript", "urlencoded"}
	binaryWords = []string{"font/", "pdf", "zip", "x-tar", "zstd", "wasm", "grpc", "protobuf", "officedocument", "opendocument"}
	// otherCharsets are those that do not spell ASCII as ASCII does.
	otherCharsets = []string{"utf-16", "utf16", "utf-32", "utf32", "utf-7", "ucs-", "ibm0", "cp037", "ebcdic"}
)

func labelOf(header http.Header) string {
	return strings.ToLower(strings.Join(header["Content-Type"], ","))
}

func holdsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// IsLabelledBinary reports whether a content type is one of those that hold no text.
func IsLabelledBinary(header http.Header) bool {
	name, _, _ := strings.Cut(labelOf(header), ";")
	media := MediaOf(header)
	return media == MediaBinary || media == MediaAWS || (media == MediaOther && holdsAny(name, binaryWords))
}

// IsBinary reports whether a body that is not labelled as text opens as a binary file does.
func IsBinary(header http.Header, body []byte) bool {
	hasZero := bytes.IndexByte(body[:min(len(body), sniffedText)], 0) >= 0
	return hasZero && !holdsAny(labelOf(header), textWords) && !hasWideMark(body) && !isFramedText(body)
}

// isFramedText reports whether a body opens with a header of Docker's logs, or is text but for one byte in ten.
func isFramedText(body []byte) bool {
	opening := body[:min(len(body), sniffedText)]
	isDockers := len(opening) > 8 && (opening[0] == 1 || opening[0] == 2) && string(opening[1:5]) == "\x00\x00\x00\x00"
	others := 0
	for _, c := range string(opening) {
		if c == unicode.ReplacementChar || (unicode.IsControl(c) && !unicode.IsSpace(c) && c != '\x1b') {
			others++
		}
	}
	return others*10 <= len(opening) || (isDockers && others*2 <= len(opening))
}

// IsWideText reports whether a text is in UTF-16, or another charset in which ASCII is not itself.
func IsWideText(header http.Header, body []byte) bool {
	_, charset, _ := strings.Cut(labelOf(header), "charset")
	opensWide := len(body) > 1 && (body[0] == 0 || body[1] == 0) && !isFramedText(body)
	return holdsAny(charset, otherCharsets) || hasWideMark(body) || opensWide
}

func hasWideMark(body []byte) bool {
	return bytes.HasPrefix(body, []byte("\xFF\xFE")) || bytes.HasPrefix(body, []byte("\xFE\xFF"))
}
