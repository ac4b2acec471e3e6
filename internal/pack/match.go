package pack

import (
	"reflect"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type matchSettings struct {
	Hosts []packfile.At[string] `key:"hosts" about:"Host names, in which * stands for any run of characters."`
	Paths []packfile.At[string] `key:"paths" about:"Paths, in which * stands for any run of characters."`
}

// A match says which requests a pack is for. An empty list covers all.
type match struct {
	hosts  []glob.Pattern
	paths  []glob.Pattern
	folded []glob.Pattern // the paths, for a server that ignores case
}

func newMatch(file *packfile.File, settings matchSettings) (m match) {
	for _, host := range settings.Hosts {
		if host.Value == "" || strings.ContainsAny(host.Value, "/ ") {
			file.Errorf(host.Position, "a host is a name such as api.example.org, with no scheme or path")
		}
		m.hosts = append(m.hosts, glob.New(strings.ToLower(host.Value)))
	}
	for _, path := range settings.Paths {
		checkPath(file, path)
		m.paths = append(m.paths, glob.New(path.Value))
		m.folded = append(m.folded, glob.New(strictjson.Fold(path.Value)))
	}
	return m
}

func checkPath(file *packfile.File, path packfile.At[string]) {
	opensWell := strings.HasPrefix(path.Value, "/") || strings.HasPrefix(path.Value, "*")
	if path.IsSet() && (!opensWell || strings.Contains(path.Value, "?")) {
		file.Errorf(path.Position, "a path starts with / and has no query")
	}
}

func (m *match) equals(other match) bool { return reflect.DeepEqual(*m, other) }

// fit is how specifically the best pattern matches any spelling, or -1.
func fit(patterns []glob.Pattern, spellings ...string) int {
	if len(patterns) == 0 {
		return 0
	}
	best := -1
	for _, pattern := range patterns {
		for _, spelling := range spellings {
			if pattern.Match(spelling) {
				best = max(best, pattern.Specificity())
			}
		}
	}
	return best
}

// Choose returns the pack for a request: the named one, or the most specific.
func Choose(packs []*Pack, name string, t *Target, _ bool) (*Pack, error) {
	if name != "" {
		for _, pack := range packs {
			if pack.name == name {
				return pack, nil
			}
		}
		return nil, tool.Errorf(decision.NoPack, "the pack %.80q is asked for, and is not loaded; check the `pack` context extension or parameter", name)
	}
	best, tie := mostSpecific(packs, t, func(m *match) int { return fit(m.paths, t.Literal) })
	if tie == nil && (len(packs) > 1 || t.Respelled) {
		// A respelled path must not lead to a laxer pack than its handler's.
		normal := strictjson.Fold(t.Normal)
		lenient, _ := mostSpecific(packs, t, func(m *match) int { return fit(m.folded, normal, normal+"/") })
		if lenient == nil {
			best = nil
		} else if best != nil && lenient != best {
			tie = lenient
		}
	}
	switch {
	case best == nil:
		return nil, tool.Errorf(decision.NoPack, "no pack matches this host and path; add them to a pack's `match`")
	case tie != nil:
		return nil, tool.Errorf(decision.NoPack, "this request could belong to pack %q or to pack %q; "+
			"make one match more specific, or spell the path as `match` does", best.name, tie.name)
	}
	return best, nil
}

// mostSpecific goes by the host first, and then by the path.
func mostSpecific(packs []*Pack, t *Target, pathFit func(*match) int) (best, tie *Pack) {
	bestScore := int64(-1)
	for _, pack := range packs {
		host := fit(pack.match.hosts, t.Hostname, t.host)
		path := pathFit(&pack.match)
		switch score := int64(host)<<32 | int64(path); {
		case host < 0 || path < 0:
		case score > bestScore:
			best = pack
			tie = nil
			bestScore = score
		case score == bestScore:
			tie = pack
		}
	}
	return best, tie
}
