package tool

import (
	"net/url"
	"strconv"
	"strings"

	"toolgate.example/toolgate/policy/decision"
)

const maxDisplay = 256

// Display makes a tool's name fit for a log or a message: short, and without
// the user, password and query of a remote server's URL, which may be secret.
func Display(name string) string {
	name = WithoutSecrets(name)
	if len(name) > maxDisplay {
		name = strings.ToValidUTF8(name[:maxDisplay], "") + "…"
	}
	return name
}

// IsShortened reports whether a name may be one that [Display] has cut.
func IsShortened(name string) bool { return strings.HasSuffix(name, "…") }

// DisplayAll is [Display] for a list, which is never nil.
func DisplayAll(names []string) []string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = Display(name)
	}
	return shown
}

// Displayed is the decision with [Display] applied to the names that it reports.
func Displayed(d decision.Decision) decision.Decision {
	details := &d.Details
	details.RequestedTools = DisplayAll(details.RequestedTools)
	details.UndeclaredTools = DisplayAll(details.UndeclaredTools)
	details.HiddenTools = DisplayAll(details.HiddenTools)
	d.Findings = append([]decision.Finding{}, d.Findings...)
	for i := range d.Findings {
		d.Findings[i].Tool = Display(d.Findings[i].Tool)
	}
	return d
}

// Quoted is [Display] in quotes, with invisible characters escaped.
func Quoted(name string) string { return strconv.Quote(Display(name)) }

// WithoutSecrets is [Display] at any length.
func WithoutSecrets(name string) string {
	if !strings.HasPrefix(name, MCPPrefix) {
		return name
	}
	return redactedURL(name)
}

// WithoutPath is [WithoutSecrets] that also cuts the path of a remote server's
// URL, which is how many servers are given their key.
func WithoutPath(name string) string {
	name = WithoutSecrets(name)
	scheme, address, isURL := strings.Cut(name, "://")
	host, path, _ := strings.Cut(address, "/")
	if !strings.HasPrefix(name, MCPPrefix) || !isURL || path == "" {
		return name
	}
	return scheme + "://" + host + "/…"
}

func redactedURL(address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end+1] + "…"
	}
	scheme, rest, isURL := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if _, err := url.Parse("//" + authority); err != nil { // as when a password holds a slash
		authority = rest
	}
	if at := strings.LastIndexByte(authority, '@'); isURL && at >= 0 {
		return scheme + "://…" + rest[at:]
	}
	return address
}
