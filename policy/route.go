package policy

import (
	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/policy/internal/packfile"
)

type routeSettings struct {
	Path packfile.At[string] `key:"path" is:"required"`
	API  string              `key:"api" is:"required" enum:"none"`
}

// A route is a path that is not read in the usual way.
type route struct{ path glob.Pattern }

func newRoutes(file *packfile.File, written []routeSettings) []route {
	routes := make([]route, len(written))
	for i, settings := range written {
		checkPath(file, settings.Path)
		routes[i] = route{glob.New(settings.Path.Value)}
	}
	return routes
}

// uninspected never holds for a respelled path, which may lead anywhere.
func (p *Pack) uninspected(t *target) bool {
	for _, route := range p.routes {
		if !t.respelled && route.path.Match(t.literal) {
			return true
		}
	}
	return false
}
