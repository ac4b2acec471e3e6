package dialect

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
	"toolgate.example/toolgate/policy/decision"
)

const urlEncoded = "application/x-www-form-urlencoded"

func mediaType(contentType string) string {
	name, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(name))
}

func isForm(contentType string) bool {
	name := mediaType(contentType)
	return name == urlEncoded || name == "multipart/form-data" || name == "multipart/related"
}

var (
	laterType = regexp.MustCompile(`,\s*[\w.+-]+/`)
	formType  = regexp.MustCompile(`(?i)urlencoded|multipart/`)
)

// mayBeForm finds a form among several content types, of which a server may
// take the first or the last.
func mayBeForm(contentType string) bool {
	return strings.Contains(contentType, ",") && laterType.MatchString(contentType) && formType.MatchString(contentType)
}

// checkForm lets uploads and OAuth pass, and refuses a form that a framework
// could turn into a request with tools.
func checkForm(contentType string, body []byte) error {
	if fault := checkCharset(contentType); fault != nil {
		return fault
	}
	if mediaType(contentType) != urlEncoded {
		return checkMultipart(contentType, body)
	}
	// A parser that skips comments or junk would find JSON here.
	first, _, _ := bytes.Cut(body, []byte("="))
	if bytes.ContainsRune(first, '{') || bytes.HasPrefix(bytes.TrimSpace(body), []byte("/")) {
		return Faultf(decision.UnsupportedBody, "the body is labelled as a form and is not one; %s", PassUnread)
	}
	return checkURLEncoded(body)
}

func checkJSONAsForm(contentType string, body []byte) error {
	if mediaType(contentType) == urlEncoded {
		// Only what a form parser reads beyond doubt: the rest is a prompt's prose.
		for field := range bytes.SplitSeq(body, []byte("&")) {
			name, _, assigns := bytes.Cut(field, []byte("="))
			if assigns && !bytes.ContainsRune(name, ' ') && string(name) != "session" && checkField(unescape(string(name))) != nil {
				return Faultf(decision.AmbiguousBody, "the body reads both as JSON and as a form with tools; set content-type: application/json")
			}
		}
		return nil
	}
	if _, parameters, _ := mime.ParseMediaType(contentType); parameters["boundary"] != "" &&
		bytes.Contains(body, []byte("--"+parameters["boundary"])) {
		return Faultf(decision.AmbiguousBody, "the body reads both as JSON and as a multipart form; send one")
	}
	return nil
}

func checkURLEncoded(body []byte) error {
	for field := range bytes.FieldsFuncSeq(body, func(c rune) bool { return c == '&' || c == ';' }) {
		name, _, _ := bytes.Cut(field, []byte("="))
		if fault := checkField(unescape(string(name))); fault != nil {
			return fault
		}
	}
	return nil
}

var percentEscape = regexp.MustCompile(`%[0-9a-fA-F]{2}|\+`)

// unescape keeps a broken escape and decodes the rest, as form parsers do.
func unescape(name string) string {
	if decoded, err := url.QueryUnescape(name); err == nil {
		return decoded
	}
	return percentEscape.ReplaceAllStringFunc(name, unescape)
}

// partName finds each spelling of a name in a Content-Disposition, since
// parsers disagree on which of several counts.
var partName = regexp.MustCompile(`(?i)(?:^|[;\s])name(?:\*\d*\*?)?\s*=\s*(?:[\w-]*'[\w-]*')?["']?([^"';]*)`)

func checkMultipart(contentType string, body []byte) error {
	_, parameters, err := mime.ParseMediaType(contentType)
	boundary := parameters["boundary"]
	preamble, _, found := bytes.Cut(body, []byte("--"+boundary))
	if err != nil || boundary == "" || !found || bytes.ContainsRune(preamble, '{') {
		return Faultf(decision.MalformedBody, "the multipart body does not open with the boundary that its content-type names")
	}
	for parts := multipart.NewReader(bytes.NewReader(body), boundary); ; {
		part, err := parts.NextRawPart()
		if err == io.EOF { // a wrapped EOF is a body that was cut short
			return nil
		}
		if errors.Is(err, multipart.ErrMessageTooLarge) {
			return Faultf(decision.TooLarge, "a part of the multipart body has too many headers")
		}
		if err != nil { // its text may quote the body
			return Faultf(decision.MalformedBody, "the multipart body is cut short, or a part's headers are broken")
		}
		names := []string{part.FormName()}
		for _, match := range partName.FindAllStringSubmatch(strings.Join(part.Header["Content-Disposition"], ";"), -1) {
			names = append(names, unescape(match[1]))
		}
		for _, name := range names {
			if fault := checkField(name); fault != nil {
				return fault
			}
		}
	}
}

func checkField(name string) error {
	// Some parsers read "[tools]" and "to\ols" as "tools".
	name = strings.TrimLeft(strings.ReplaceAll(name, `\`, ""), " [")
	if end := strings.IndexAny(name, "[]."); end >= 0 {
		name = name[:end]
	}
	for _, key := range [...]string{"tools", "functions", "mcp_servers", "session", "arguments", "jsonrpc"} {
		if strictjson.SameKey(strings.TrimSpace(name), key) {
			return Faultf(decision.AmbiguousBody, "the form's field %q may carry tools; send JSON or, %s", key, PassUnread)
		}
	}
	return nil
}
