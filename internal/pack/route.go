package pack

import (
	"net/url"
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// An API is the way in which a route is read.
type API string

// The ways. A request that is on no route has none, and every protocol reads it.
const (
	None API = "none" // not at all
	REST API = "rest" // the body is a tool's arguments
	Call API = "call" // the body is {name, arguments}
)

// A Route says how a request is to be read.
type Route struct {
	API  API
	Tool string // of a rest route
	// Err, if set, refuses the request.
	Err error

	// Under a baseline, Layer is set if only one pack reads the request, and
	// Unrouted names the one that lacks the other's route of calls.
	Layer, Unrouted rules.Layer
}

// IsCall reports whether the request is a call, whatever its body holds.
func (r Route) IsCall() bool { return r.API == REST || r.API == Call }

const toolPlaceholder = "{tool}"

type routeSettings struct {
	Path packfile.At[string] `key:"path" is:"required" about:"A path, which may hold * and {tool}."`
	API  string              `key:"api" is:"required" enum:"none,rest,call" about:"rest: the body is the arguments. call: it is {name, arguments}. none: it is not read."`
	Tool packfile.At[string] `key:"tool" about:"The tool of a rest route whose path has no {tool}."`
}

// A route is a path that is not read in the usual way.
type route struct {
	api         API
	tool        string
	path        string
	specificity int
	position    packfile.Position

	strict  glob.Pattern   // for None, which no respelled path may reach
	lenient *regexp.Regexp // for the others, which no respelled path may dodge
	below   *regexp.Regexp // the same, with more segments or an extension behind it
}

func newRoutes(file *packfile.File, written []routeSettings) []route {
	var routes []route
	for _, settings := range written {
		checkPath(file, settings.Path)
		if problem := settings.problem(); problem != "" {
			file.Errorf(settings.Path.Position, "%s", problem)
			continue
		}
		routes = append(routes, newRoute(settings))
	}
	return routes
}

// wildcards is the path with a * for the tool.
func (s *routeSettings) wildcards() string {
	return strings.ReplaceAll(s.Path.Value, toolPlaceholder, "*")
}

func (s *routeSettings) problem() string {
	names := strings.Count(s.Path.Value, toolPlaceholder)
	if s.Tool.IsSet() {
		names++
	}
	switch {
	case strings.ContainsAny(s.wildcards(), "{}"):
		return "the only placeholder is {tool}; use * for any other part"
	case API(s.API) == REST && names != 1 && s.Path.IsSet():
		return "a rest route names its tool once: by {tool} in the path, or by the key tool"
	case API(s.API) != REST && s.API != "" && names > 0:
		return "only a rest route names a tool"
	}
	return ""
}

func newRoute(settings routeSettings) route {
	path := settings.Path.Value
	quoted := regexp.QuoteMeta(strings.TrimSuffix(path, "/"))
	expression := "(?is)^" + strings.NewReplacer(`\*`, ".*", `\{tool\}`, "([^/]+)").Replace(quoted)
	return route{
		api:         API(settings.API),
		tool:        settings.Tool.Value,
		path:        path,
		position:    settings.Path.Position,
		specificity: glob.New(settings.wildcards()).Specificity(),
		strict:      glob.New(path),
		lenient:     regexp.MustCompile(expression + "/?$"),
		below:       regexp.MustCompile(expression + "[/.:]."),
	}
}

// HasRoutes reports whether the pack writes any.
func (p *Pack) HasRoutes() bool {
	return len(p.routes) > 0 || (p.layers != nil && p.layers.baseline.HasRoutes())
}

// Route returns the most specific route for a request. Of two that are as
// specific, the one that is inspected wins. A browser's preflight is no call.
func (p *Pack) Route(t *Target, isPreflight bool) Route {
	if p.layers != nil {
		return p.layers.route(p, t, isPreflight)
	}
	found := p.bestRoute(t, isPreflight)
	if found.Err == nil && t.Respelled && p.climbsOutOfCalls(t, isPreflight) {
		found.Err = tool.Errorf(decision.AmbiguousBody, "the path enters a route of calls and leaves it by \"..\", "+
			"so servers differ on which handler gets it; send the path without dot segments")
	}
	return found
}

// climbsOutOfCalls reports whether the path is below a route of calls, to a server that does not resolve "..".
func (p *Pack) climbsOutOfCalls(t *Target, isPreflight bool) bool {
	before, climbs := t.beforeClimb()
	if !climbs {
		return false
	}
	entered := p.bestRoute(&before, isPreflight)
	return entered.IsCall() || entered.Err != nil
}

func (p *Pack) bestRoute(t *Target, isPreflight bool) Route {
	var best *route
	var toolName string
	for i := range p.routes {
		candidate := &p.routes[i]
		if isPreflight && candidate.api != None {
			continue
		}
		if name, matches := candidate.match(t); matches && candidate.beats(best) {
			best = candidate
			toolName = name
		}
	}
	switch {
	case best == nil && isPreflight:
		return Route{}
	case best == nil:
		return Route{Err: p.checkNotBelowCalls(t)}
	case best.api == None:
		return Route{API: None}
	}
	return p.callRoute(best.api, toolName, t)
}

func (p *Pack) callRoute(api API, toolName string, t *Target) Route {
	found := Route{API: api}
	isKnown := true
	if api == REST {
		found.Tool, isKnown = p.chain.Spelling(toolName)
	}
	hasStraySlash := t.Respelled && strings.Contains(found.Tool, "/") && !p.chain.Names(found.Tool)
	switch {
	case t.Query != "":
		found.Err = tool.Errorf(decision.UnsupportedBody, "a call's arguments cannot be checked in a query string; send them as JSON")
	case !isKnown:
		found.Err = tool.Errorf(decision.AmbiguousBody, "the tool in the path differs only in letter case from one that the pack names; spell it that way")
	case hasStraySlash:
		found.Err = tool.Errorf(decision.AmbiguousBody, "the tool in the path has an encoded slash, so some servers take it for a path below another tool; "+
			"if it is one name, write it in the pack")
	}
	return found
}

// checkNotBelowCalls refuses a path that only begins as a route of calls does.
// Many servers hand it to the same handler, and its body would not be read as a call.
func (p *Pack) checkNotBelowCalls(t *Target) error {
	if t.IsWellKnown() {
		return nil
	}
	for i := range p.routes {
		r := &p.routes[i]
		if r.api != None && (r.below.MatchString(t.Normal) || r.below.MatchString(t.Sent)) {
			return tool.Errorf(decision.UnsupportedBody, "the path is below the route %s, whose handler may take it for a call; "+
				"give it a route of its own in the pack", r.path)
		}
	}
	return nil
}

func (r *route) beats(other *route) bool {
	if other == nil || r.specificity > other.specificity {
		return true
	}
	return r.specificity == other.specificity && other.api == None
}

// match also returns a rest route's tool.
func (r *route) match(t *Target) (toolName string, matches bool) {
	if r.api == None {
		return "", !t.Respelled && r.strict.Match(t.Literal)
	}
	parts := r.lenient.FindStringSubmatch(strings.TrimSuffix(t.Normal, "/") + "/")
	if len(parts) > 1 {
		return parts[1], true
	}
	if parts != nil {
		return r.tool, true
	}
	// A server that resolves nothing may still route it here.
	parts = r.lenient.FindStringSubmatch(t.Sent)
	if len(parts) > 1 {
		toolName, _ = url.PathUnescape(parts[1]) // a broken escape leaves no name, which is refused
		return toolName, true
	}
	return r.tool, parts != nil
}
