package schema

import (
	"encoding/json"
	"math"
	"math/big"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

// A formatCheck passes any value of a type that its format is not about.
type formatCheck = func(strictjson.Tree) bool

// formats adds to the library's formats, and replaces some.
var formats = map[string]formatCheck{
	// The library leans on lenient parsers: its email takes a display name, its uri a space.
	"date":      ofText(isDate),
	"time":      ofShortText(isTime),
	"date-time": ofShortText(isDateTime),
	"email":     ofText(isEmail),
	"uri":       ofText(isURI),
	"ipv4":      ofText(isIPv4),
	"uuid":      ofText(uuidSyntax.MatchString),

	// The library refuses valid ones: lookaround, and a template such as {?query}.
	"regex":        ofShortText(isRegex),
	"uri-template": ofShortText(isURITemplate),

	// The library lacks these two of the standard's.
	"idn-email":    ofShortText(international(isEmail)),
	"idn-hostname": ofShortText(international(hostSyntax.MatchString)),

	// OpenAPI's, and those that generators write for a language's integers.
	"byte":   ofText(isBase64),
	"int":    ofIntegers(math.MinInt64, math.MaxInt64),
	"int8":   ofIntegers(math.MinInt8, math.MaxInt8),
	"int16":  ofIntegers(math.MinInt16, math.MaxInt16),
	"int32":  ofIntegers(math.MinInt32, math.MaxInt32),
	"int64":  ofIntegers(math.MinInt64, math.MaxInt64),
	"uint":   ofIntegers(0, math.MaxUint64),
	"uint8":  ofIntegers(0, math.MaxUint8),
	"uint16": ofIntegers(0, math.MaxUint16),
	"uint32": ofIntegers(0, math.MaxUint32),
	"uint64": ofIntegers(0, math.MaxUint64),
}

// descriptiveFormats say how a value is stored or shown, and rule none out.
var descriptiveFormats = []string{
	"", "binary", "directory-path", "double", "enum", "file-path", "float", "html", "markdown", "password", "path", "text", "textarea",
}

// formatNamed returns nil for a format that cannot be checked.
func formatNamed(name string) formatCheck {
	if check := formats[name]; check != nil {
		return check
	}
	return jsonschema.Formats[name]
}

// commonFormats are the ones that a message suggests.
const commonFormats = "date, time, date-time, duration, email, hostname, ipv4, ipv6, uri, uri-reference, uuid, regex"

func ofText(isValid func(string) bool) formatCheck {
	return func(value strictjson.Tree) bool {
		text, isText := value.(string)
		return !isText || isValid(text)
	}
}

// maxShortText bounds the text on which a format runs a regular expression, since nothing can interrupt that.
const maxShortText = 64 << 10

// ofShortText is ofText for a format whose values are never long.
func ofShortText(isValid func(string) bool) formatCheck {
	return ofText(func(text string) bool { return len(text) <= maxShortText && isValid(text) })
}

func ofIntegers(least int64, most uint64) formatCheck {
	low := new(big.Rat).SetInt64(least)
	high := new(big.Rat).SetUint64(most)
	return func(value strictjson.Tree) bool {
		text, isNumber := value.(json.Number)
		if !isNumber {
			return true
		}
		number, _ := new(big.Rat).SetString(string(text))
		return number.IsInt() && number.Cmp(low) >= 0 && number.Cmp(high) <= 0
	}
}

// international widens a check of ASCII text, by reading any other visible character as a letter.
func international(isValid func(string) bool) func(string) bool {
	toASCII := func(r rune) rune {
		if r >= utf8.RuneSelf && !unicode.IsSpace(r) && !unicode.IsControl(r) {
			return 'a'
		}
		return r
	}
	return func(text string) bool { return isValid(strings.Map(toASCII, text)) }
}

// Parts of RFC 5321's Mailbox, RFC 3986's URI and RFC 6570's template.
const (
	atom  = "[\\w!#$%&'*+/=?^`{|}~-]+"
	label = `[[:alnum:]](?:[[:alnum:]-]{0,61}[[:alnum:]])?`

	plain     = `[\w.~!$&'()*+,;=-]|%[[:xdigit:]]{2}`
	authority = `(?:(?:` + plain + `|:)*@)?(?:\[([^\]]+)\]|(?:` + plain + `)*)(?::\d*)?`

	variable = `[\w%]+(?:\.[\w%]+)*(?::[1-9]\d{0,3}|\*)?`
)

var (
	uuidSyntax     = regexp.MustCompile(`^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
	timeSyntax     = regexp.MustCompile(`^([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?(?:[Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))$`)
	localSyntax    = regexp.MustCompile(`^(?:` + atom + `(?:\.` + atom + `)*|"(?:[ !#-\[\]-~]|\\[ -~])*")$`)
	hostSyntax     = regexp.MustCompile(`^` + label + `(?:\.` + label + `)*$`)
	originSyntax   = regexp.MustCompile(`^[[:alpha:]][[:alnum:]+.-]*:(?://` + authority + `)?$`)
	templateSyntax = regexp.MustCompile(`^(?:[^{}\x00-\x20]|\{[+#./;?&]?` + variable + `(?:,` + variable + `)*\})*$`)
	futureIPSyntax = regexp.MustCompile(`^[vV][[:xdigit:]]+\.[\w.~!$&'()*+,;=:-]+$`)
)

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

func isTime(text string) bool {
	parts := timeSyntax.FindStringSubmatch(text)
	if parts == nil {
		return false
	}
	if second := parts[3]; second != "60" {
		return true
	}
	// A leap second ends a day of UTC.
	local := minutes(parts[1], parts[2])
	offset := minutes(parts[5], parts[6])
	if sign := parts[4]; sign == "-" {
		offset = -offset
	}
	return (local-offset+1)%(24*60) == 0
}

func minutes(hour, minute string) int {
	h, _ := strconv.Atoi(hour)
	m, _ := strconv.Atoi(minute)
	return h*60 + m
}

func isDateTime(text string) bool {
	at := strings.IndexAny(text, "Tt")
	return at >= 0 && isDate(text[:at]) && isTime(text[at+1:])
}

func isEmail(text string) bool {
	at := strings.LastIndexByte(text, '@')
	if at < 0 || at > 64 || len(text) > 254 || !localSyntax.MatchString(text[:at]) {
		return false
	}
	host := text[at+1:]
	if !strings.HasPrefix(host, "[") || !strings.HasSuffix(host, "]") {
		return hostSyntax.MatchString(host)
	}
	host = strings.ToLower(host[1 : len(host)-1])
	if address, tagged := strings.CutPrefix(host, "ipv6:"); tagged {
		return isIPv6(address)
	}
	return isIPv4(host)
}

const (
	alphanumerics = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	hexDigits     = "0123456789ABCDEFabcdef"
)

// consistsOf reports whether text has only the characters in a set.
func consistsOf(text, set string) bool { return strings.TrimLeft(text, set) == "" }

// isBase64 takes either alphabet.
func isBase64(text string) bool {
	unpadded := strings.TrimSuffix(strings.TrimSuffix(text, "="), "=")
	return consistsOf(unpadded, alphanumerics+"+/_-")
}

// isURI runs a regular expression only on the scheme and the authority, since the rest may be a whole file.
func isURI(text string) bool {
	origin, rest := cutOrigin(text)
	if len(origin) > maxShortText {
		return false
	}
	parts := originSyntax.FindStringSubmatch(origin)
	if parts == nil || !isPathAndMore(rest) {
		return false
	}
	inBrackets := parts[1]
	return inBrackets == "" || isIPv6(inBrackets) || futureIPSyntax.MatchString(inBrackets)
}

// cutOrigin cuts a URI after its scheme and its authority, if it has one.
func cutOrigin(text string) (origin, rest string) {
	_, rest, _ = strings.Cut(text, ":")
	if fromAuthority, hasAuthority := strings.CutPrefix(rest, "//"); hasAuthority {
		rest = ""
		if end := strings.IndexAny(fromAuthority, "/?#"); end >= 0 {
			rest = fromAuthority[end:]
		}
	}
	return strings.TrimSuffix(text, rest), rest
}

// isPathAndMore checks a URI's path, query and fragment.
func isPathAndMore(text string) bool {
	if !consistsOf(text, alphanumerics+"_.~!$&'()*+,;=-:@/?#%") || strings.Count(text, "#") > 1 {
		return false
	}
	for {
		_, escape, found := strings.Cut(text, "%")
		if !found {
			return true
		}
		if len(escape) < 2 || !consistsOf(escape[:2], hexDigits) {
			return false
		}
		text = escape
	}
}

func isURITemplate(text string) bool {
	return templateSyntax.MatchString(text) || jsonschema.Formats["uri-template"](text)
}

// maxECMAScriptRegex bounds the text that a caller can have translated and compiled a second time.
const maxECMAScriptRegex = 1024

func isRegex(text string) bool {
	if _, err := regexp.Compile(text); err == nil {
		return true
	}
	if len(text) > maxECMAScriptRegex {
		return false
	}
	_, err := compilePattern(text)
	return err == nil
}

func isIPv4(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is4()
}

func isIPv6(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is6() && address.Zone() == ""
}
