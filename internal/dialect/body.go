package dialect

import (
	"bytes"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/policy/decision"
)

var byteOrderMark = []byte("\xEF\xBB\xBF")

// open turns a body into JSON. One that is empty, or a harmless form, is absent.
func (r *Reader) open(header http.Header, body []byte, limit int) value {
	if len(body) == 0 {
		return value{}
	}
	body, r.fault = httpbody.Decompress(header["Content-Encoding"], body, limit, r.Room)
	if r.fault != nil {
		return value{}
	}
	contentType := strings.Join(header["Content-Type"], ",")
	text := bytes.TrimPrefix(body, byteOrderMark)
	opening := bytes.TrimLeft(text, " \t\r\n")
	isJSON := len(opening) > 0 && (opening[0] == '{' || opening[0] == '[')
	switch {
	case len(text) == 0: // but not blanks, which a proxy may have cut from before the tools
	case isWide(text):
		r.fail(Faultf(decision.UnsupportedBody, "the body is UTF-16, UTF-32 or binary; send JSON in UTF-8 or, %s", PassUnread))
	case mayBeForm(contentType):
		r.fail(Faultf(decision.AmbiguousBody, "the request has several content types, and one is a form; send one"))
	case r.jsonOnly && mayHoldFields(contentType, text, isJSON):
		r.fail(formOnCallRoute())
	case isJSON:
		return r.json(contentType, text)
	case isForm(contentType):
		r.fail(checkForm(contentType, body))
	default:
		r.fail(Faultf(decision.UnsupportedBody, "the body is not a JSON object, a JSON array or a form; %s", PassUnread))
	}
	return value{}
}

func (r *Reader) json(contentType string, text []byte) value {
	root, err := r.parser.Parse(text)
	if err != nil {
		r.fail(jsonFault(err))
	}
	if contentType != "application/json" {
		r.fail(checkCharset(contentType))
		// curl labels JSON as a form, and the server may believe either.
		if isForm(contentType) {
			r.fail(checkJSONAsForm(contentType, text))
		}
	}
	return root
}

// isWide finds text in 16 or 32 bits, which some JSON parsers detect and read.
func isWide(text []byte) bool {
	return len(text) >= 2 && (text[0] == 0 || text[1] == 0 ||
		(text[0] == 0xFF && text[1] == 0xFE) || (text[0] == 0xFE && text[1] == 0xFF))
}

// checkCharset refuses charsets in which ASCII bytes can mean other letters:
// a server that honours charset=utf-7 reads "+AHQ-ools" as "tools".
func checkCharset(contentType string) error {
	for _, parameter := range strings.FieldsFunc(strings.ToLower(contentType), func(c rune) bool { return c == ';' || c == ',' }) {
		key, charset, _ := strings.Cut(parameter, "=")
		if !strings.HasPrefix(strings.TrimSpace(key), "charset") {
			continue
		}
		charset = strings.Trim(charset, ` "'`)
		switch charset {
		case "", "utf-8", "utf8", "us-ascii", "ascii", "iso-8859-1", "latin1", "windows-1252":
		default:
			return Faultf(decision.UnsupportedBody, "the body's charset is %.40q; send UTF-8 or, %s", charset, PassUnread)
		}
	}
	return nil
}
