package schema

import (
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/strictjson"
)

// formats replaces the library's checkers for what tool schemas use most.
// Those lean on lenient parsers: its email takes a display name, its uri a space.
var formats = map[string]func(strictjson.Tree) bool{
	"date":      ofText(isDate),
	"time":      ofText(isTime),
	"date-time": ofText(isDateTime),
	"email":     ofText(isEmail),
	"uri":       ofText(isURI),
	"ipv4":      ofText(isIPv4),
	"uuid":      ofText(uuidSyntax.MatchString),
}

func ofText(valid func(string) bool) func(strictjson.Tree) bool {
	return func(value strictjson.Tree) bool {
		text, isText := value.(string)
		return !isText || valid(text)
	}
}

// Parts of RFC 5321's Mailbox and RFC 3986's URI.
const (
	atom  = "[\\w!#$%&'*+/=?^`{|}~-]+"
	label = `[[:alnum:]](?:[[:alnum:]-]{0,61}[[:alnum:]])?`

	plain     = `[\w.~!$&'()*+,;=-]|%[[:xdigit:]]{2}`
	pathChar  = `(?:` + plain + `|[:@])`
	authority = `(?:(?:` + plain + `|:)*@)?(?:\[([^\]]+)\]|(?:` + plain + `)*)(?::\d*)?`
	segments  = `(?:/` + pathChar + `*)*`
	query     = `(?:` + pathChar + `|[/?])*`
)

var (
	uuidSyntax  = regexp.MustCompile(`^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
	timeSyntax  = regexp.MustCompile(`^([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d+)?(?:[Zz]|([+-])([01]\d|2[0-3]):([0-5]\d))$`)
	localSyntax = regexp.MustCompile(`^(?:` + atom + `(?:\.` + atom + `)*|"(?:[ !#-\[\]-~]|\\[ -~])*")$`)
	hostSyntax  = regexp.MustCompile(`^` + label + `(?:\.` + label + `)*$`)
	uriSyntax   = regexp.MustCompile(`^[[:alpha:]][[:alnum:]+.-]*:(?://` + authority + segments +
		`|/?(?:` + pathChar + `+` + segments + `)?)(?:\?` + query + `)?(?:#` + query + `)?$`)
	futureIPSyntax = regexp.MustCompile(`^[vV][[:xdigit:]]+\.[\w.~!$&'()*+,;=:-]+$`)
)

func isDate(text string) bool {
	_, err := time.Parse(time.DateOnly, text)
	return err == nil
}

func isTime(text string) bool {
	parts := timeSyntax.FindStringSubmatch(text)
	if parts == nil || parts[3] != "60" {
		return parts != nil
	}
	// A leap second ends a day of UTC.
	offset := minutes(parts[5], parts[6])
	if parts[4] == "-" {
		offset = -offset
	}
	return (minutes(parts[1], parts[2])-offset+1)%(24*60) == 0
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

func isURI(text string) bool {
	parts := uriSyntax.FindStringSubmatch(text)
	return parts != nil && (parts[1] == "" || isIPv6(parts[1]) || futureIPSyntax.MatchString(parts[1]))
}

func isIPv4(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is4()
}

func isIPv6(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && address.Is6() && address.Zone() == ""
}
