package redact

import (
	"regexp"
	"strings"
)

// maxKeyLines is above the length of a 16,384-bit RSA key.
const maxKeyLines = 250

// keyLine is a line of base64. An escape is matched too, so that no line begins inside one.
var keyLine = regexp.MustCompile(`(?:[A-Za-z0-9+/]|\\/){40,}=*|\\u[0-9a-fA-F]{4}|\\.`)

// A SplitKey follows a private key that a stream brings a line at a time, as a
// log does. Its lines show nothing by themselves. The zero value is outside any key.
type SplitKey struct {
	linesLeft int
	first     string // its first line, by which it is numbered
}

// Next takes the text of a stream's next frame, and redacts the lines of a key that an earlier frame began.
func (k *SplitKey) Next(r *Redactor, text string) string {
	var found []Replacement
	if k.linesLeft > 0 {
		k.linesLeft--
		found = k.linesIn(text)
	}
	if at := strings.LastIndex(text, "PRIVATE KEY"); at >= 0 {
		*k = SplitKey{}
		opening := text[:at]
		if strings.LastIndex(opening, "-----BEGIN ") > strings.LastIndex(opening, "-----END ") {
			k.linesLeft = maxKeyLines
		}
	}
	return Apply(text, r.number(found))
}

func (k *SplitKey) linesIn(text string) []Replacement {
	var found []Replacement
	for _, span := range keyLine.FindAllStringIndex(text, -1) {
		if span[1]-span[0] <= len(`\u0000`) {
			continue
		}
		if k.first == "" {
			k.first = strings.Clone(text[span[0]:span[1]])
		}
		found = append(found, Replacement{Start: span[0], End: span[1], Kind: "private-key", value: k.first})
	}
	return found
}
