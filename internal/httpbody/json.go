package httpbody

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// JSONOptions say how a request's body is turned into JSON.
type JSONOptions struct {
	// Limit bounds the body once it is decompressed, in bytes.
	Limit     int
	Workspace *Workspace
	// RefuseForms is for a body that holds a call's arguments, which any field of a form could be.
	RefuseForms bool
}

// JSON returns the text in a request's body that is to be parsed as JSON,
// whatever its content type says. It returns nil for a body that is empty, or
// is a form that cannot carry tools. It refuses any other body, and any that a
// server could read in a second way.
func JSON(header http.Header, body []byte, options JSONOptions) ([]byte, error) {
	if len(body) == 0 {
		return nil, nil
	}
	body, err := Decompress(header["Content-Encoding"], body, options.Limit, options.Workspace)
	if err != nil {
		return nil, err
	}
	contentType := strings.Join(header["Content-Type"], ",")
	text := bytes.TrimPrefix(body, []byte(ByteOrderMark))
	isJSON := opensAsJSON(text)
	switch {
	case len(text) == 0: // but not blanks, which may be all that a proxy left of a longer body
		return nil, nil
	case isWide(text):
		return nil, tool.Errorf(decision.UnsupportedBody, "the body is UTF-16, UTF-32 or binary; send JSON in UTF-8 or, %s", PassUnread)
	case hasFormAmongTypes(contentType):
		return nil, tool.Errorf(decision.AmbiguousBody, "the request has several content types, and one is a form; send one")
	case options.RefuseForms && mayHoldFields(contentType, text, isJSON):
		return nil, tool.Errorf(decision.UnsupportedBody, "a call's arguments cannot be checked in a form; send JSON, with content-type: application/json")
	case isJSON && contentType == "application/json":
		return text, nil
	case isJSON:
		return text, cmp.Or(checkCharset(contentType), checkJSONAsForm(contentType, text))
	case isForm(contentType):
		return nil, checkForm(contentType, body)
	default:
		return nil, tool.Errorf(decision.UnsupportedBody, "the body is not a JSON object, a JSON array or a form; %s", PassUnread)
	}
}

func opensAsJSON(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) > 0 && (text[0] == '{' || text[0] == '[')
}
