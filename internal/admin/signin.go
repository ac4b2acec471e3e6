package admin

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

const firstPage = "/approvals"

// pagePattern matches the only places to which a sign-in leads: a section or an item, with a query.
var pagePattern = regexp.MustCompile(`^/[a-z]+(/[\w-][\w.-]*)?(\?[\w.~%+=&:*-]{0,1000})?$`)

func ownPage(next string) string {
	if !pagePattern.MatchString(next) || strings.HasPrefix(next, "/sign") {
		return firstPage
	}
	return next
}

// A signInView is what the sign-in page shows.
type signInView struct {
	view
	Page        string // where the sign-in leads
	IsSignedOut bool
	HasDraft    bool
	Unsaved     string // what was typed, if it is too long to keep

	OpenID, Provider    string // where that sign-in begins, and the provider's host
	TakesTokens, ByLink bool
}

func (h *handler) routeSignIn(routes *http.ServeMux) {
	routes.HandleFunc("GET /signin", func(w http.ResponseWriter, r *http.Request) { h.redirect(w, ownPage(r.FormValue("next"))) })
	routes.Handle("POST /signin", http.MaxBytesHandler(http.HandlerFunc(h.signIn), maxAnswerBody))
	routes.HandleFunc("GET /signout", func(w http.ResponseWriter, _ *http.Request) { h.redirect(w, firstPage) })
	routes.HandleFunc("POST /signout", h.signOut)
	if h.OpenID != nil {
		routes.HandleFunc("GET "+beginPath, h.beginOpenID)
		routes.HandleFunc("GET "+callbackPath, h.finishOpenID)
	}
}

func (h *handler) newSignInView(page string) signInView {
	v := signInView{
		view:        view{Title: "Sign in", Base: h.URL.EscapedPath(), status: http.StatusUnauthorized},
		Page:        page,
		TakesTokens: h.Token != "" || h.engine.Approvals().VerifiesTokens(),
		ByLink:      h.opensByLink,
	}
	if h.OpenID == nil {
		return v
	}
	v.OpenID = h.beginURL(page)
	if issuer, err := url.Parse(h.OpenID.Issuer); err == nil {
		v.Provider = issuer.Host
	}
	return v
}

// askToSignIn answers a request that has no desk. The sign-in leads back to
// page, for which [handler.takeDraft] then returns what was typed.
func (h *handler) askToSignIn(w http.ResponseWriter, page, typed string, cause error) {
	v := h.newSignInView(page)
	switch {
	case errors.Is(cause, errSignedOut):
		v.IsSignedOut = true
	case !errors.Is(cause, errNotSignedIn):
		v.view = v.withError(cause)
	}
	if typed != "" {
		v.HasDraft = h.keepDraft(w, page, typed)
		if !v.HasDraft {
			v.Unsaved = typed
		}
	}
	writeHead(w, v.status, "text/html; charset=utf-8")
	_ = templates.ExecuteTemplate(w, "signin.html", v) // it fails only if the browser has gone
}

func (h *handler) signIn(w http.ResponseWriter, r *http.Request) {
	session, err := h.newSession(r)
	next := r.PostForm.Get("next")
	if err != nil {
		h.askToSignIn(w, next, "", err)
		return
	}
	h.startSession(w, session, sessionTime, next)
}

// newSession returns the cookie for the token in a sign-in form.
func (h *handler) newSession(r *http.Request) (string, error) {
	if err := r.ParseForm(); err != nil {
		return "", err
	}
	token := strings.TrimSpace(r.PostForm.Get("token"))
	if _, err := h.deskOfToken(r, token); err != nil {
		return "", err
	}
	if h.isAdminToken(token) {
		return h.newPass(), nil
	}
	if len(token) > maxCookie {
		return "", refuse(http.StatusBadRequest, "a browser cannot keep a token over %d bytes; get one with fewer claims, or use the command line", maxCookie)
	}
	return token, nil
}
