package pack

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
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
	strict      glob.Pattern   // for None, which must not be reached by a trick
	lenient     *regexp.Regexp // for the others, which must not be dodged by one
	specificity int
}

func newRoutes(file *packfile.File, written []routeSettings) []route {
	routes := make([]route, len(written))
	for i, settings := range written {
		checkPath(file, settings.Path)
		path := settings.Path.Value
		names := strings.Count(path, toolPlaceholder)
		if settings.Tool.IsSet() {
			names++
		}
		switch wildcards := strings.ReplaceAll(path, toolPlaceholder, "*"); {
		case strings.ContainsAny(wildcards, "{}"):
			file.Errorf(settings.Path.Position, "the only placeholder is {tool}; use * for any other part")
		case API(settings.API) == REST && names != 1 && settings.Path.IsSet():
			file.Errorf(settings.Path.Position, "a rest route names its tool once: by {tool} in the path, or by the key tool")
		case API(settings.API) != REST && settings.API != "" && names > 0:
			file.Errorf(settings.Path.Position, "only a rest route names a tool")
		default:
			expression := strings.NewReplacer(`\*`, ".*", `\{tool\}`, "([^/]+)").Replace(regexp.QuoteMeta(strings.TrimSuffix(path, "/")))
			routes[i] = route{
				api: API(settings.API), tool: settings.Tool.Value, strict: glob.New(path),
				lenient: regexp.MustCompile("(?is)^" + expression + "/?$"), specificity: glob.New(wildcards).Specificity(),
			}
		}
	}
	return routes
}

// HasRoutes reports whether the pack writes any.
func (p *Pack) HasRoutes() bool { return len(p.routes) > 0 }

// Route returns the most specific route for a request. Of two that are as
// specific, the one that is inspected wins.
func (p *Pack) Route(method string, t *Target, _ bool) Route {
	var best *route
	var found Route
	for i := range p.routes {
		r := &p.routes[i]
		name, matches := r.match(method, t)
		if matches && (best == nil || r.specificity > best.specificity || (r.specificity == best.specificity && best.api == None)) {
			best = r
			found = Route{API: r.api, Tool: name}
		}
	}
	if found.API == REST {
		var isKnown bool
		found.Tool, isKnown = p.chain.Spelling(found.Tool)
		if !isKnown {
			found.Err = tool.Errorf(decision.AmbiguousBody, "the tool in the path differs only in letter case from one that the pack names; spell it that way")
		}
	}
	if found.IsCall() && t.Query != "" {
		found.Err = tool.Errorf(decision.UnsupportedBody, "a call's arguments cannot be checked in a query string; send them as JSON")
	}
	return found
}

func (r *route) match(method string, t *Target) (tool string, matches bool) {
	if r.api == None {
		return "", !t.Respelled && r.strict.Match(t.Literal)
	}
	if method == http.MethodOptions {
		return "", false
	}
	parts := r.lenient.FindStringSubmatch(strings.TrimSuffix(t.Normal, "/") + "/")
	if parts == nil { // a server that resolves nothing may still route it here
		parts = r.lenient.FindStringSubmatch(t.Sent)
		if len(parts) > 1 {
			parts[1], _ = url.PathUnescape(parts[1])
		}
	}
	if len(parts) > 1 {
		return parts[1], true
	}
	return r.tool, parts != nil
}
