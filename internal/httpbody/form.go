package httpbody

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const urlEncoded = "application/x-www-form-urlencoded"

// toolFields are the fields from which a web framework could build a request with tools, or a call.
var toolFields = [...]string{"tools", "functions", "mcp_servers", "session", "arguments", "jsonrpc"}

var (
	secondType    = regexp.MustCompile(`,\s*[\w.+-]+/`)
	formType      = regexp.MustCompile(`(?i)urlencoded|multipart/`)
	percentEscape = regexp.MustCompile(`%[0-9a-fA-F]{2}|\+`)
	// partName finds each spelling of a name in a Content-Disposition, since
	// parsers disagree on which of several counts.
	partName = regexp.MustCompile(`(?i)(?:^|[;\s])name(?:\*\d*\*?)?\s*=\s*(?:[\w-]*'[\w-]*')?["']?([^"';]*)`)
)

func mediaType(contentType string) string {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func isForm(contentType string) bool {
	name := mediaType(contentType)
	return name == urlEncoded || name == "multipart/form-data" || name == "multipart/related"
}

// hasFormAmongTypes finds a form among several content types, of which a
// server may take the first or the last.
func hasFormAmongTypes(contentType string) bool {
	return strings.Contains(contentType, ",") && secondType.MatchString(contentType) && formType.MatchString(contentType)
}

// mayHoldFields reports whether a server could find a form's fields in the body.
func mayHoldFields(contentType string, body []byte, isJSON bool) bool {
	isLabelled := isForm(contentType) || strings.HasPrefix(mediaType(contentType), "multipart/")
	return isLabelled && (!isJSON || bytes.ContainsRune(body, '='))
}

// checkForm lets uploads and OAuth pass, and refuses a form that may carry tools.
func checkForm(contentType string, body []byte) error {
	if err := checkCharset(contentType); err != nil {
		return err
	}
	if mediaType(contentType) == urlEncoded {
		return checkURLEncoded(body)
	}
	return checkMultipart(contentType, body)
}

// checkJSONAsForm refuses JSON that is labelled as a form and carries tools as
// one. curl gives JSON that label by default, and a server may believe either.
func checkJSONAsForm(contentType string, body []byte) error {
	if !isForm(contentType) {
		return nil
	}
	if mediaType(contentType) != urlEncoded {
		_, parameters, _ := mime.ParseMediaType(contentType)
		boundary := parameters["boundary"]
		if boundary != "" && bytes.Contains(body, []byte("--"+boundary)) {
			return tool.Errorf(decision.AmbiguousBody, "the body reads both as JSON and as a multipart form; send one")
		}
		return nil
	}
	for field := range bytes.SplitSeq(body, []byte("&")) {
		name, _, hasValue := bytes.Cut(field, []byte("="))
		// Prompts hold prose and links, so only what is clearly a field counts.
		isClearlyField := hasValue && !bytes.ContainsRune(name, ' ') && string(name) != "session"
		if isClearlyField && checkField(unescape(string(name))) != nil {
			return tool.Errorf(decision.AmbiguousBody, "the body reads both as JSON and as a form with tools; set content-type: application/json")
		}
	}
	return nil
}

func checkURLEncoded(body []byte) error {
	firstName, _, _ := bytes.Cut(body, []byte("="))
	// A parser that skips comments or junk would find JSON here.
	if bytes.ContainsRune(firstName, '{') || bytes.HasPrefix(bytes.TrimSpace(body), []byte("/")) {
		return tool.Errorf(decision.UnsupportedBody, "the body is labelled as a form and is not one; %s", PassUnread)
	}
	isSeparator := func(c rune) bool { return c == '&' || c == ';' }
	for field := range bytes.FieldsFuncSeq(body, isSeparator) {
		name, _, _ := bytes.Cut(field, []byte("="))
		if err := checkField(unescape(string(name))); err != nil {
			return err
		}
	}
	return nil
}

// unescape keeps a broken escape and decodes the rest, as form parsers do.
func unescape(name string) string {
	if decoded, err := url.QueryUnescape(name); err == nil {
		return decoded
	}
	return percentEscape.ReplaceAllStringFunc(name, unescape)
}

func checkMultipart(contentType string, body []byte) error {
	_, parameters, err := mime.ParseMediaType(contentType)
	boundary := parameters["boundary"]
	preamble, _, found := bytes.Cut(body, []byte("--"+boundary))
	opensWithBoundary := boundary != "" && found && !bytes.ContainsRune(preamble, '{')
	if err != nil || !opensWithBoundary {
		return tool.Errorf(decision.MalformedBody, "the multipart body does not open with the boundary that its content-type names")
	}
	parts := multipart.NewReader(bytes.NewReader(body), boundary)
	for {
		part, err := parts.NextRawPart()
		if err == io.EOF { // a wrapped EOF is a body that was cut short
			return nil
		}
		if errors.Is(err, multipart.ErrMessageTooLarge) {
			return tool.Errorf(decision.TooLarge, "a part of the multipart body has too many headers")
		}
		if err != nil { // its text may quote the body, so it is left out
			return tool.Errorf(decision.MalformedBody, "the multipart body is cut short, or a part's headers are broken")
		}
		if err := checkPart(part); err != nil {
			return err
		}
	}
}

func checkPart(part *multipart.Part) error {
	disposition := strings.Join(part.Header["Content-Disposition"], ";")
	for _, match := range partName.FindAllStringSubmatch(disposition, -1) {
		if err := checkField(unescape(match[1])); err != nil {
			return err
		}
	}
	return checkField(part.FormName())
}

// checkField refuses a name that some parser reads as one of toolFields, such
// as "tools[0]", "tools.name", "[tools]" or "to\ols".
func checkField(name string) error {
	name = strings.ReplaceAll(name, `\`, "")
	name = strings.TrimLeft(name, " [")
	if end := strings.IndexAny(name, "[]."); end >= 0 {
		name = name[:end]
	}
	for _, field := range toolFields {
		if strictjson.SameKey(strings.TrimSpace(name), field) {
			return tool.Errorf(decision.AmbiguousBody, "the form's field %q may carry tools; send JSON or, %s", field, PassUnread)
		}
	}
	return nil
}
