package rules

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/paths"
	"toolgate.example/toolgate/internal/uri"
	"toolgate.example/toolgate/policy/decision"
)

// maxPath bounds a path in bytes. No system opens a longer one.
const maxPath = 32 << 10

type pathSettings struct {
	Askable
	Fields []packfile.At[string] `key:"fields" is:"required" about:"The arguments that hold a path, or a list of them."`
	Under  []packfile.At[string] `key:"under" about:"The folders that a path must be in, as absolute paths."`
	Except []packfile.At[string] `key:"except" about:"Globs of paths that are refused even there, such as **/.git/**."`
	Base   packfile.At[string]   `key:"base" about:"The folder that the tool resolves a relative path against. Without it, one is refused."`
}

// allowedPaths are those that a call may name.
type allowedPaths struct {
	under  []string // empty for anywhere
	except paths.List
	base   string
}

var (
	// rootedElsewhere finds a URL, a Windows drive, or a variable at the start of a path.
	rootedElsewhere = regexp.MustCompile(`^(?i:file:|[a-z][a-z0-9+.-]*://|[a-z]:|%\w+%(/|$))|^\$(\{|[A-Z_]+(/|$))`)
	// paddedParent is a segment that Windows trims to "..".
	paddedParent = regexp.MustCompile(`(^|/)\.\. [. ]*(/|$)`)
)

func (l *Loader) paths(settings *pathSettings, parent source) *confinement {
	if len(settings.Under) == 0 && len(settings.Except) == 0 {
		l.File.Errorf(settings.Position, "paths restricts nothing; give it under or except")
	}
	var allowed allowedPaths
	for _, folder := range settings.Under {
		allowed.under = append(allowed.under, l.folder(folder))
	}
	if settings.Base.IsSet() {
		allowed.base = l.folder(settings.Base)
	}
	for _, pattern := range settings.Except {
		err := allowed.except.Add(pattern.Value)
		if err == nil { // an excepted folder takes its content with it
			err = allowed.except.Add(pattern.Value + "/**")
		}
		if err != nil {
			l.File.Errorf(pattern.Position, "%v", err)
		}
	}
	c := l.confinement("paths", decision.PathNotAllowed, parent, settings.entry(), settings.Fields)
	c.problem = allowed.problem
	return c
}

func (l *Loader) folder(written packfile.At[string]) string {
	if !path.IsAbs(written.Value) || strings.ContainsAny(written.Value, `*\`) {
		l.File.Errorf(written.Position, "a folder is an absolute path with no wildcard, such as /srv/app")
	}
	return path.Clean(written.Value)
}

func (a *allowedPaths) problem(value tree) string {
	text, isText := value.(string)
	switch {
	case !isText:
		return "is not a path; send a string"
	case len(text) > maxPath:
		return "is a path of over 32 KiB"
	case opensAsJSON(text) && json.Valid([]byte(text)):
		return "is JSON inside a string, which some servers decode; send it as JSON"
	}
	for _, reading := range pathReadings(text) {
		if problem := a.problemOf(reading); problem != "" {
			return problem
		}
	}
	return ""
}

// pathReadings returns a path, and what servers make of it that percent-decode
// it, trim it, or take a backslash for a slash.
func pathReadings(text string) []string {
	var readings []string
	for _, decoded := range uri.Decodings(text) {
		for _, trimmed := range []string{decoded, strings.TrimSpace(decoded)} {
			readings = append(readings, trimmed, strings.ReplaceAll(trimmed, `\`, "/"))
		}
	}
	return slices.Compact(readings)
}

func (a *allowedPaths) problemOf(name string) string {
	switch {
	case strings.ContainsFunc(name, unicode.IsControl):
		return "has a control character"
	case strings.HasPrefix(name, "~") || rootedElsewhere.MatchString(name):
		return "starts with ~, a variable, a drive or a URL's scheme; send a plain absolute path"
	case strings.Contains(name, ".. ") && paddedParent.MatchString(name):
		return `has a segment that some systems read as ".."`
	case !path.IsAbs(name) && a.base == "":
		return "is a relative path; send an absolute one"
	case !path.IsAbs(name):
		name = a.base + "/" + name
	}
	name = path.Clean(name)
	isInside := slices.ContainsFunc(a.under, func(folder string) bool { return paths.Within(folder, name) })
	if !isInside && len(a.under) > 0 {
		return "is outside the allowed folders (" + strings.Join(a.under, ", ") + ")"
	}
	if pattern, isExcepted := a.except.Match(name); isExcepted {
		return "is among the excepted paths (" + pattern + ")"
	}
	return ""
}
