package policy

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
)

// The ways to read a route.
const (
	apiNone = "none" // not at all
	apiREST = "rest" // the body is a tool's arguments
	apiCall = "call" // the body is {name, arguments}
)

const toolPlaceholder = "{tool}"

type routeSettings struct {
	Path packfile.At[string] `key:"path" is:"required" about:"A path, which may hold * and {tool}."`
	API  string              `key:"api" is:"required" enum:"none,rest,call" about:"rest: the body is the arguments. call: it is {name, arguments}. none: it is not read."`
	Tool packfile.At[string] `key:"tool" about:"The tool of a rest route whose path has no {tool}."`
}

// A route is a path that is not read in the usual way.
type route struct {
	api         string
	tool        string
	strict      glob.Pattern   // for apiNone, which must not be reached by a trick
	lenient     *regexp.Regexp // for the others, which must not be dodged by one
	specificity int
}

// dispatchRoute reads what an application asks about directly.
var dispatchRoute = route{api: apiCall}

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
		case settings.API == apiREST && names != 1 && settings.Path.IsSet():
			file.Errorf(settings.Path.Position, "a rest route names its tool once: by {tool} in the path, or by the key tool")
		case settings.API != apiREST && settings.API != "" && names > 0:
			file.Errorf(settings.Path.Position, "only a rest route names a tool")
		default:
			expression := strings.NewReplacer(`\*`, ".*", `\{tool\}`, "([^/]+)").Replace(regexp.QuoteMeta(strings.TrimSuffix(path, "/")))
			routes[i] = route{
				api: settings.API, tool: settings.Tool.Value, strict: glob.New(path),
				lenient: regexp.MustCompile("(?is)^" + expression + "/?$"), specificity: glob.New(wildcards).Specificity(),
			}
		}
	}
	return routes
}

// route returns the most specific route for a request, or nil, and a rest
// route's tool. Of two that are as specific, the one that is inspected wins.
func (p *Pack) route(request *Request, t *target) (best *route, tool string) {
	if request.Via == ViaDispatch {
		return &dispatchRoute, ""
	}
	for i := range p.routes {
		r := &p.routes[i]
		name, matches := r.match(request.Method, t)
		if matches && (best == nil || r.specificity > best.specificity || (r.specificity == best.specificity && best.api == apiNone)) {
			best = r
			tool = name
		}
	}
	return best, tool
}

func (r *route) match(method string, t *target) (tool string, matches bool) {
	if r.api == apiNone {
		return "", !t.respelled && r.strict.Match(t.literal)
	}
	if method == http.MethodOptions {
		return "", false
	}
	parts := r.lenient.FindStringSubmatch(strings.TrimSuffix(t.normal, "/") + "/")
	if parts == nil { // a server that resolves nothing may still route it here
		parts = r.lenient.FindStringSubmatch(t.sent)
		if len(parts) > 1 {
			parts[1], _ = url.PathUnescape(parts[1])
		}
	}
	if len(parts) > 1 {
		return parts[1], true
	}
	return r.tool, parts != nil
}
