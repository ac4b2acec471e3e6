package pack

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/strictjson"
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
	claim  claim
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
	slices.SortFunc(m.hosts, slices.Compare)
	m.claim = newClaim(settings)
	return m
}

func checkPath(file *packfile.File, path packfile.At[string]) {
	opensWell := strings.HasPrefix(path.Value, "/") || strings.HasPrefix(path.Value, "*")
	if path.IsSet() && (!opensWell || strings.Contains(path.Value, "?")) {
		file.Errorf(path.Position, "a path starts with / and has no query")
	}
}

func (m *match) isAbsent() bool { return len(m.hosts) == 0 && len(m.paths) == 0 }

func (m *match) hasHostsOf(other *match) bool {
	return slices.EqualFunc(m.hosts, other.hosts, slices.Equal)
}

// hostFit takes a host with no port for one on either default port.
func (m *match) hostFit(t *Target) int {
	switch {
	case len(m.hosts) == 0:
		return 0
	case t.port == "":
		return fit(m.hosts, t.Hostname, t.host, t.host+":80", t.host+":443")
	default:
		return fit(m.hosts, t.Hostname, t.host+":"+t.port)
	}
}

func (m *match) literalFit(t *Target) int { return fit(m.paths, t.Literal) }

// lenientFit is for a server that resolves the path, and ignores its letter case.
func (m *match) lenientFit(t *Target) int {
	normal := strictjson.Fold(t.Normal)
	return fit(m.folded, normal, normal+"/")
}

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
