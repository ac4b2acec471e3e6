package uri

import (
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
)

// wildcard stands for a pattern's star while that is normalised like a URI. No clear URI has one.
const wildcard = "\x00"

// maxEncodings is how often a URI may be percent-encoded, as one inside another's query is.
const maxEncodings = 4

// maxLength bounds a URI in bytes, since a denial reads it in many ways.
const maxLength = 64 << 10

func withWildcards(pattern glob.Pattern) string { return strings.Join(pattern, wildcard) }

func asGlob(text string) glob.Pattern { return strings.Split(text, wildcard) }

// parentSegment also finds the forms that Windows and servlets take for "..", and one in a query's value.
var parentSegment = regexp.MustCompile(`(^|[/\\:=])\.\. *($|[/\\?#;&])`)

var (
	errLength   = errors.New("it has over 64 KiB")
	errControl  = errors.New("it has a control character")
	errParent   = errors.New(`it has a ".." segment`)
	errEncoding = errors.New("it is percent-encoded too many times")
)

// CheckClear fails for a URI that may lead anywhere, depending on the server.
// Resolving ".." would not help: many servers join the rest of a URI to a folder of their own.
func CheckClear(uri string) error {
	if len(uri) > maxLength {
		return errLength
	}
	if strings.ContainsFunc(uri, func(c rune) bool { return c < ' ' }) {
		return errControl
	}
	layers := Decodings(uri)
	last := layers[len(layers)-1]
	switch {
	case decode(last, "") != last:
		return errEncoding
	case strings.Contains(last, wildcard):
		return errControl
	case slices.ContainsFunc(layers, hasParentSegment):
		return errParent
	}
	return nil
}

// lineBreaks are dropped by the URL parsers that follow browsers.
var lineBreaks = strings.NewReplacer("\t", "", "\r", "", "\n", "")

func hasParentSegment(text string) bool {
	text = lineBreaks.Replace(text)
	return strings.Contains(text, "..") && parentSegment.MatchString(text)
}

// Decodings returns a URI, and what each further percent-decoding makes of it.
func Decodings(uri string) []string {
	layers := []string{uri}
	for range maxEncodings {
		decoded := decode(uri, "")
		if decoded == uri {
			break
		}
		layers = append(layers, decoded)
		uri = decoded
	}
	return layers
}

// decode undoes percent-encoding, except for the kept characters. Unlike
// net/url it passes over a stray percent sign, as lenient servers do.
func decode(text, kept string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] != '%' || i+2 >= len(text) {
			out.WriteByte(text[i])
			continue
		}
		escape := text[i : i+3]
		value, err := hex.DecodeString(escape[1:])
		if err != nil {
			out.WriteByte('%')
			continue
		}
		if strings.IndexByte(kept, value[0]) >= 0 {
			out.WriteString(strings.ToUpper(escape))
		} else {
			out.Write(value)
		}
		i += 2
	}
	return out.String()
}

var schemeForm = regexp.MustCompile(`^[A-Za-z\x00][A-Za-z0-9+.\x00-]*:`)

// cutScheme returns a URI's scheme in lower case, with its colon, and the rest.
func cutScheme(uri string) (scheme, rest string) {
	scheme = schemeForm.FindString(uri)
	return strings.ToLower(scheme), uri[len(scheme):]
}

// cutBefore splits text ahead of the first of some characters.
func cutBefore(text, characters string) (before, rest string) {
	if i := strings.IndexAny(text, characters); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}

// cutUser splits an authority behind its last "@".
func cutUser(authority string) (user, host string) {
	end := strings.LastIndexByte(authority, '@') + 1
	return authority[:end], authority[end:]
}

var defaultPorts = map[string]string{"http:": "80", "https:": "443", "ws:": "80", "wss:": "443", "ftp:": "21"}

// plainHost is a host in lower case, without what its scheme implies.
func plainHost(scheme, host string) string {
	host = strings.ToLower(host)
	if scheme == "file:" && host == "localhost" {
		return ""
	}
	colon := strings.LastIndexByte(host, ':')
	usual, hasUsual := defaultPorts[scheme]
	if colon < 0 || !hasUsual {
		return host
	}
	port := host[colon+1:]
	if port == "" || strings.TrimLeft(port, "0") == usual {
		return host[:colon]
	}
	return host
}
