package urls

import (
	"errors"
	"strings"
)

var errHost = errors.New("a host is example.org, *.example.org for those under it, or an IP address, in ASCII (xn--); it may end in :PORT")

// A Host is an entry of a list of allowed hosts.
type Host struct {
	target     Target // with no Port, it is every port
	isWildcard bool   // it is the names under target.Host or, if that is empty, every host
}

// ParseHost reads example.org, *.example.org, *, or an IP address, with or without a port.
func ParseHost(text string) (Host, error) {
	if text == "*" {
		return Host{isWildcard: true}, nil
	}
	authority, isWildcard := strings.CutPrefix(text, "*.")
	target, err := parseAuthority(authority)
	isAddress := strings.Contains(target.Host, ":") || endsInNumber.MatchString(target.Host)
	if err != nil || (isWildcard && isAddress) {
		return Host{}, errHost
	}
	return Host{target: target, isWildcard: isWildcard}, nil
}

// Covers reports whether the entry allows a target.
func (h Host) Covers(target Target) bool {
	if h.target.Port != 0 && h.target.Port != target.Port {
		return false
	}
	if h.isWildcard {
		return h.target.Host == "" || strings.HasSuffix(target.Host, "."+h.target.Host)
	}
	return target.Host == h.target.Host
}
