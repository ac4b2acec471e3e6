package flow

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
)

// Known is a list of values that need no source. The zero value is empty.
type Known struct {
	exact    map[string]bool
	patterns []pattern
}

// parts are those of an address or a URL. Any other value is all host, or a host and a path.
type parts struct {
	scheme, user, host, port, path, query string
}

func partsOf(value string) parts {
	p := parts{scheme: scheme.FindString(value)}
	value = value[len(p.scheme):]
	if end := strings.IndexAny(value, "?#"); end > 0 {
		p.query = value[end:]
		value = value[:end]
	}
	if end := strings.IndexByte(value, '/'); end >= 0 {
		p.path = value[end:]
		value = value[:end]
	}
	if end := strings.LastIndexByte(value, '@'); end >= 0 {
		p.user = value[:end+1]
		value = value[end+1:]
	}
	if end := strings.LastIndexByte(value, ':'); end >= 0 {
		p.port = value[end:]
		value = value[:end]
	}
	p.host = value
	return p
}

// A pattern is an entry with a wildcard, part by part.
type pattern struct {
	scheme                        string
	user, host, port, path, query glob.Pattern
}

// Add adds an entry, in which "*" stands for any run within one part, and "\*" for a star.
func (k *Known) Add(entry string) error {
	text := normal(entry)
	if text == "" {
		return errors.New("an entry of known cannot be empty")
	}
	if whole := glob.New(text); whole.IsExact() {
		if k.exact == nil {
			k.exact = map[string]bool{}
		}
		k.exact[whole.Prefix()] = true
		return nil
	}
	p := partsOf(text)
	if p.query == "" && strings.HasSuffix(p.path, "*") {
		p.query = "*"
	}
	k.patterns = append(k.patterns, pattern{
		scheme: p.scheme,
		user:   glob.New(p.user), host: glob.New(p.host), port: glob.New(p.port), path: glob.New(p.path), query: glob.New(p.query),
	})
	return nil
}

var (
	plainUser = regexp.MustCompile(`^(?:[\pL\pM\pN._+'=-]*@)?$`)
	plainHost = regexp.MustCompile(`^#?[\pL\pM\pN._+-]*$`)
	plainName = regexp.MustCompile(`^[\pL\pM\pN _+#'-]*$`)
	plainPort = regexp.MustCompile(`^(?::[\w.-]+)?$`)
	// What a server or a shell may take for a way out of a path.
	leavesPath = regexp.MustCompile(`(?:^|/|%2f|%5c)(?:\.|%2e|%252e){2}(?:$|[/;%])|[\\\s\pC]`)
	// What ends an attribute or a tag in a page.
	leavesMarkup = regexp.MustCompile(`["<>]`)
)

// Has reports whether an entry covers a value.
func (k *Known) Has(value string) bool {
	text := normal(value)
	if k.exact[text] {
		return true
	}
	p := partsOf(text)
	if !slices.ContainsFunc(k.patterns, p.matches) {
		return false
	}
	hasPlainHost := plainHost.MatchString(p.host) || plainName.MatchString(p.host)
	hidesMore := leavesPath.MatchString(p.path) || len(strings.Fields(p.query)) > 1 || leavesMarkup.MatchString(p.path+p.query)
	return hasPlainHost && plainUser.MatchString(p.user) && plainPort.MatchString(p.port) && !hidesMore
}

func (p parts) matches(entry pattern) bool {
	isWebHost := p.scheme == "" && p.user == "" && strings.Contains(p.host, ".")
	hasScheme := p.scheme == entry.scheme || (isWebHost && entry.scheme == webScheme)
	if !hasScheme {
		return false
	}
	hasPath := entry.path.Match(p.path) || entry.path.Match(p.path+"/")
	// A pattern for names, such as team-*, does not cover a host that starts alike.
	isForNames := !slices.ContainsFunc(entry.host, func(part string) bool { return strings.Contains(part, ".") })
	if isForNames && entry.host.Prefix() != "" && strings.Contains(p.host, ".") {
		return false
	}
	return entry.host.Match(p.host) && entry.user.Match(p.user) && entry.port.Match(p.port) && hasPath && entry.query.Match(p.query)
}

// DraftKnown returns the entries that cover some targets and no others, sorted.
// It leaves out short numbers, since an id means something else in every tool.
func DraftKnown(targets []string) []string {
	var entries []string
	for _, target := range targets {
		text := normal(target)
		isShortNumber := isDigits(text) && len(text) <= shortNumber
		if text != "" && !isShortNumber {
			entries = append(entries, strings.ReplaceAll(text, "*", `\*`))
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}
