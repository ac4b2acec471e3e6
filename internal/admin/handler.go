// Package admin is where people answer for calls: the admin API and the console.
package admin

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/policy/decision"
)

// Config is what the admin listener needs besides the engine.
type Config struct {
	Token  string   // the operator's; if empty, only JWTs sign in
	URL    *url.URL // where people reach the console, with no slash at the end
	OpenID *OpenID  // nil if nobody signs in that way
	// Operator names the holder of Token in the history, in place of admin-token.
	Operator string

	opensByLink bool // it is a [Local]
}

// A handler serves the API and the console.
type handler struct {
	Config
	engine   *engine.Engine
	throttle *throttle
}

var securityHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"X-Frame-Options":         "DENY",
	"X-Content-Type-Options":  "nosniff",
	"Cache-Control":           "no-store",
	// Under no-referrer, a form's Origin would be null, and so cross-site.
	"Referrer-Policy": "same-origin",
}

// NewHandler serves the API and the console.
func NewHandler(e *engine.Engine, config Config) http.Handler {
	h := &handler{Config: config, engine: e, throttle: newThrottle()}
	routes := http.NewServeMux()
	h.routeAPI(routes)
	h.routeConsole(routes)

	sameSite := http.NewCrossOriginProtection()
	// The console's own origin is trusted, since a proxy may rewrite Host.
	// This fails only if there is no URL, and then there is no origin to trust.
	_ = sameSite.AddTrustedOrigin(h.URL.Scheme + "://" + h.URL.Host)
	sameSite.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, refuse(http.StatusForbidden, "this request comes from another site; if it is the console's own, set --admin-url to the address in the browser"))
	}))
	guarded := sameSite.Handler(routes)
	underPath := http.StripPrefix(h.URL.Path, guarded)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range securityHeaders {
			w.Header().Set(name, value)
		}
		// A proxy may or may not take off the path of the console's URL.
		if strings.HasPrefix(r.URL.Path, h.URL.Path+"/") {
			underPath.ServeHTTP(w, r)
		} else {
			guarded.ServeHTTP(w, r)
		}
	})
}

// refuse makes an error that has an HTTP status.
func refuse(status int, format string, args ...any) error {
	return &decision.Refusal{Status: status, Message: fmt.Sprintf(format, args...)}
}

// refusalOf gives any error a status and a message for the client.
func refusalOf(err error) *decision.Refusal {
	if refusal, ok := errors.AsType[*decision.Refusal](err); ok {
		return refusal
	}
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return &decision.Refusal{Status: http.StatusRequestEntityTooLarge, Message: fmt.Sprintf("the body is over %d bytes", over.Limit)}
	}
	return &decision.Refusal{Status: http.StatusBadRequest, Message: "the request cannot be read: " + err.Error()}
}
