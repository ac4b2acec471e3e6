package rules

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/urls"
	"toolgate.example/toolgate/policy/decision"
)

type urlSettings struct {
	Askable
	Fields []packfile.At[string] `key:"fields" is:"required" about:"The arguments that hold a URL, or a list of them."`
	Hosts  []packfile.At[string] `key:"hosts" is:"required" about:"example.org, or *.example.org for those under it. With :PORT, only that port."`
}

// allowedHosts are those that a call's URLs may lead to.
type allowedHosts struct {
	hosts  []urls.Host
	listed string // for messages
}

func (l *Loader) urls(settings *urlSettings, parent source) *confinement {
	allowed := allowedHosts{listed: strings.Join(packfile.Values(settings.Hosts), ", ")}
	for _, written := range settings.Hosts {
		host, err := urls.ParseHost(written.Value)
		if err != nil {
			l.File.Errorf(written.Position, "%v", err)
		}
		allowed.hosts = append(allowed.hosts, host)
	}
	c := l.confinement("urls", decision.URLNotAllowed, parent, settings.entry(), settings.Fields)
	c.problem = allowed.problem
	return c
}

func (a *allowedHosts) problem(value tree) string {
	text, isText := value.(string)
	if !isText {
		return "is not a URL; send a string"
	}
	target, err := urls.Parse(text)
	if err != nil {
		return err.Error()
	}
	if slices.ContainsFunc(a.hosts, func(host urls.Host) bool { return host.Covers(target) }) {
		return ""
	}
	return "is outside the allowed hosts (" + a.listed + ")"
}
