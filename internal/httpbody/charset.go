package httpbody

import (
	"bytes"
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// ByteOrderMark may open a text in UTF-8. Most JSON parsers skip it.
const ByteOrderMark = "\ufeff"

// isWide finds text in UTF-16 or UTF-32, which some JSON parsers detect and read.
func isWide(text []byte) bool {
	if len(text) < 2 {
		return false
	}
	hasMark := bytes.HasPrefix(text, []byte("\xFF\xFE")) || bytes.HasPrefix(text, []byte("\xFE\xFF"))
	return hasMark || text[0] == 0 || text[1] == 0
}

// checkCharset refuses charsets in which ASCII bytes can mean other letters:
// a server that honours charset=utf-7 reads "+AHQ-ools" as "tools".
func checkCharset(contentType string) error {
	isSeparator := func(c rune) bool { return c == ';' || c == ',' }
	for parameter := range strings.FieldsFuncSeq(strings.ToLower(contentType), isSeparator) {
		key, charset, _ := strings.Cut(parameter, "=")
		if !strings.HasPrefix(strings.TrimSpace(key), "charset") {
			continue
		}
		charset = strings.Trim(charset, ` "'`)
		switch charset {
		case "", "utf-8", "utf8", "us-ascii", "ascii", "iso-8859-1", "latin1", "windows-1252":
		default:
			return tool.Errorf(decision.UnsupportedBody, "the body's charset is %.40q; send UTF-8 or, %s", charset, PassUnread)
		}
	}
	return nil
}
