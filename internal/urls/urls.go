// Package urls finds the host that a web address leads to, and refuses an
// address in which two parsers could find different hosts.
package urls

import (
	"errors"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Each error completes a sentence about the URL.
var (
	errScheme    = errors.New("does not start with http:// or https://")
	errSpace     = errors.New("has a control character or a stray space; percent-encode it")
	errBackslash = errors.New("has a backslash, which some parsers read as a slash")
	errUser      = errors.New(`has "@" beside its host, which parsers read differently`)
	errName      = errors.New("has no plain host; write it in ASCII (xn--), without percent-encoding")
	errAddress   = errors.New("has an IP address in an unusual form; write it as 192.0.2.1 or [2001:db8::1]")
	errPort      = errors.New("has a port that is not a number from 1 to 65535")
)

var (
	plainName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	// Browsers and resolvers take a name that ends in a number for an IPv4 address.
	endsInNumber = regexp.MustCompile(`(^|\.)([0-9]+|0x[0-9a-f]*)$`)
)

var defaultPorts = map[string]uint16{"http": 80, "https": 443}

// A Target is where a URL leads.
type Target struct {
	Host string // in lower case, without a final dot; an IP address is in its shortest form
	Port uint16
}

// Parse reads an http or https URL. Its errors do not quote the URL, which may hold a secret.
func Parse(url string) (Target, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	defaultPort, isWeb := defaultPorts[strings.ToLower(scheme)]
	if !isWeb {
		return Target{}, errScheme
	}
	if err := checkCharacters(rest); err != nil {
		return Target{}, err
	}
	target, err := parseAuthority(before(rest, "/?#"))
	if target.Port == 0 {
		target.Port = defaultPort
	}
	return target, err
}

// checkCharacters looks at all that follows the scheme.
func checkCharacters(rest string) error {
	_, afterSpace, _ := strings.Cut(rest, " ")
	switch {
	case strings.ContainsFunc(rest, isBreak) || strings.Contains(afterSpace, "://"):
		return errSpace
	case strings.Contains(before(rest, "?#"), `\`):
		return errBackslash
	case strings.Contains(before(rest, "/"), "@"): // some parsers look past "?" and "#" for it
		return errUser
	}
	return nil
}

func isBreak(c rune) bool { return unicode.IsControl(c) || c == '\u2028' || c == '\u2029' }

// before returns text up to the first of some characters.
func before(text, characters string) string {
	if end := strings.IndexAny(text, characters); end >= 0 {
		return text[:end]
	}
	return text
}

// parseAuthority reads a host, and a port if one is written.
func parseAuthority(authority string) (Target, error) {
	host, port := cutPort(authority)
	var target Target
	if port != "" {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return Target{}, errPort
		}
		target.Port = uint16(number)
	}
	var err error
	target.Host, err = parseHost(host)
	return target, err
}

func cutPort(authority string) (host, port string) {
	colon := strings.LastIndexByte(authority, ':')
	if colon < 0 || strings.HasSuffix(authority, "]") {
		return authority, ""
	}
	return authority[:colon], authority[colon+1:]
}

func parseHost(host string) (string, error) {
	// Checked first, since lower case makes a "k" of the Kelvin sign.
	if strings.ContainsFunc(host, func(c rune) bool { return c > unicode.MaxASCII }) {
		return "", errName
	}
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		address, err := netip.ParseAddr(host[1 : len(host)-1])
		if err != nil || !address.Is6() || address.Zone() != "" {
			return "", errAddress
		}
		return address.String(), nil
	}
	name := strings.TrimSuffix(strings.ToLower(host), ".")
	if !plainName.MatchString(name) {
		return "", errName
	}
	if endsInNumber.MatchString(name) {
		if _, err := netip.ParseAddr(host); err != nil {
			return "", errAddress
		}
	}
	return name, nil
}
