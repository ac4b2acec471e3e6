package uri

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
)

// delimiters mean something else once they are decoded.
const delimiters = `/\?#@&=%` + wildcard

// parts are a URI in its standard form.
type parts struct {
	scheme    string
	authority string
	base      string // all that is before the query
	query     string // with its "?"
	fragment  string // with its "#"
}

func split(uri string) parts {
	var p parts
	var rest string
	p.scheme, rest = cutScheme(uri)
	rest, p.fragment = cutBefore(decode(rest, delimiters), "#")
	rest, p.query = cutBefore(rest, "?")
	address, hasAuthority := strings.CutPrefix(rest, "//")
	isLocalFile := p.scheme == "file:" && strings.HasPrefix(rest, "/")
	if !hasAuthority && !isLocalFile {
		p.base = p.scheme + rest
		return p
	}
	authority, path := cutBefore(address, "/")
	user, host := cutUser(authority)
	p.authority = user + plainHost(p.scheme, host)
	if path == "" && defaultPorts[p.scheme] != "" && !strings.HasSuffix(host, wildcard) {
		path = "/"
	}
	p.base = p.scheme + "//" + p.authority + withoutDotSegments(path)
	return p
}

func withoutDotSegments(path string) string {
	isDot := func(segment string) bool { return segment == "." }
	return strings.Join(slices.DeleteFunc(strings.Split(path, "/"), isDot), "/")
}

// A Permit is a list of patterns that lets URIs through. The zero Permit covers none.
type Permit struct {
	written  map[string]bool      // the exact patterns, as they are written
	byBase   map[string][]pattern // those with no star before the query
	wildBase []pattern
}

// A pattern is matched part by part, so that a query cannot supply the end of a path, nor a path that of a host.
type pattern struct {
	base, authority, query, fragment glob.Pattern

	isOpen bool // it ends in a star, which takes any query and fragment too
}

func newPattern(p parts) pattern {
	compiled := pattern{base: asGlob(p.base), query: asGlob(p.query), fragment: asGlob(p.fragment)}
	compiled.isOpen = strings.HasSuffix(p.base, wildcard) && p.query == "" && p.fragment == ""
	if p.query == "?"+wildcard { // no query is one of any
		compiled.query = asGlob(wildcard)
	}
	if p.fragment == "#"+wildcard {
		compiled.fragment = asGlob(wildcard)
	}
	if strings.Contains(p.authority, wildcard) && p.authority != wildcard && p.scheme != "file:" {
		compiled.authority = asGlob(p.authority)
	}
	return compiled
}

// Add adds a pattern.
func (p *Permit) Add(written glob.Pattern) {
	if p.written == nil {
		p.written = map[string]bool{}
		p.byBase = map[string][]pattern{}
	}
	if written.IsExact() {
		p.written[written.Prefix()] = true
	}
	added := newPattern(split(withWildcards(written)))
	if !added.base.IsExact() {
		p.wildBase = append(p.wildBase, added)
		return
	}
	base := added.base.Prefix()
	p.byBase[base] = append(p.byBase[base], added)
}

// SpellsOut reports whether a pattern is this very text.
func (p *Permit) SpellsOut(uri string) bool { return p.written[uri] }

// Covers reports whether a pattern matches a URI that has passed [CheckClear].
func (p *Permit) Covers(uri string) bool {
	sent := split(uri)
	matches := func(candidate pattern) bool { return candidate.matches(&sent) }
	return slices.ContainsFunc(p.byBase[sent.base], matches) || slices.ContainsFunc(p.wildBase, matches)
}

func (p *pattern) matches(sent *parts) bool {
	if !p.base.Match(sent.base) || !p.matchesAuthority(sent.authority) {
		return false
	}
	if p.isOpen {
		return true
	}
	// To a server that does not parse URIs, a fragment with a slash is more path.
	isPlainAnchor := p.fragment.Match("") && !strings.ContainsAny(decode(sent.fragment, ""), `/\?`)
	return p.query.Match(sent.query) && (isPlainAnchor || p.fragment.Match(sent.fragment))
}

// matchesAuthority keeps a star in a host from standing for another host.
func (p *pattern) matchesAuthority(sent string) bool {
	if p.authority == nil {
		return true
	}
	hidesHost := strings.Count(sent, "@") != strings.Count(strings.Join(p.authority, ""), "@")
	return !hidesHost && !strings.Contains(sent, `\`) && p.authority.Match(sent)
}

// Overlaps reports whether some URI of a pattern may be covered.
func (p *Permit) Overlaps(written glob.Pattern) bool {
	wanted := asGlob(split(withWildcards(written)).base)
	for base := range p.byBase {
		if wanted.Match(base) {
			return true
		}
	}
	return slices.ContainsFunc(p.wildBase, func(candidate pattern) bool { return candidate.base.Overlaps(wanted) })
}

// HasOpenHost reports whether a pattern for the web permits anyone's domain that starts alike.
func HasOpenHost(written glob.Pattern) bool {
	p := split(withWildcards(written))
	isWholePart := p.authority == wildcard || strings.HasSuffix(p.authority, ":"+wildcard)
	return defaultPorts[p.scheme] != "" && strings.HasSuffix(p.authority, wildcard) && !isWholePart
}
