package admin

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/approvals"
)

// A session holds on every replica. Its cookie is an approver's JWT, which is
// verified on each request; the operator's pass; or, after a sign-in with
// OpenID, the secret under which the store keeps the person.
const (
	cookieName   = "toolgate_session"
	passPrefix   = "operator:"
	personPrefix = "person:"
	sessionTime  = 12 * time.Hour
	maxCookie    = 4000 // browsers silently drop one over 4096 bytes
)

// The trace outlasts a session, so that the page can say how that ended.
const (
	traceCookie = "toolgate_trace"
	traceTime   = 30 * 24 * time.Hour
	traceIn     = "in"
	traceOut    = "out"
)

// Why a request has no desk.
var (
	errNotSignedIn = refuse(http.StatusUnauthorized, "sign in to go on")
	errExpired     = approvals.ErrExpired
	errSignedOut   = refuse(http.StatusUnauthorized, "you have signed out")
)

// deskOf returns the desk of the person who sent a request to the console, or
// why there is none: a 401 if they should sign in.
func (h *handler) deskOf(r *http.Request) (*approvals.Desk, error) {
	if session := cookieValue(r, cookieName); session != "" {
		return h.deskOfSession(r, session)
	}
	switch cookieValue(r, traceCookie) {
	case traceIn:
		return nil, errExpired
	case traceOut:
		return nil, errSignedOut
	default:
		return nil, errNotSignedIn
	}
}

// pass is an expiry time, signed with the admin token. The token itself never
// expires, so it stays out of the browser.
func (h *handler) pass(expires int64) string {
	claim := passPrefix + strconv.FormatInt(expires, 10) + ":"
	mac := hmac.New(sha256.New, []byte(h.Token))
	mac.Write([]byte(claim))
	return claim + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (h *handler) newPass() string { return h.pass(time.Now().Add(sessionTime).Unix()) }

func (h *handler) deskOfSession(r *http.Request, session string) (*approvals.Desk, error) {
	if secret, isPerson := strings.CutPrefix(session, personPrefix); isPerson && h.OpenID != nil {
		return h.engine.Approvals().AsSession(r.Context(), h.OpenID.Issuer, secret)
	}
	rest, isPass := strings.CutPrefix(session, passPrefix)
	if !isPass {
		return h.engine.Approvals().AsBearer(r.Context(), session)
	}
	seconds, _, _ := strings.Cut(rest, ":")
	expires, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil || h.Token == "" || time.Now().Unix() >= expires {
		return nil, errExpired
	}
	// Anyone can sign a pass with a guess at the token, so this is an attempt like any other.
	isSigned := hmac.Equal([]byte(session), []byte(h.pass(expires)))
	if err := h.throttle.attempt(r, isSigned, errExpired); err != nil {
		return nil, err
	}
	return h.operatorsDesk(), nil
}

// startSession signs the browser in, and sends it on.
func (h *handler) startSession(w http.ResponseWriter, session string, lasts time.Duration, next string) {
	h.setCookie(w, cookieName, session, lasts)
	h.setCookie(w, traceCookie, traceIn, traceTime)
	h.redirect(w, ownPage(next))
}

func (h *handler) signOut(w http.ResponseWriter, r *http.Request) {
	if secret, isPerson := strings.CutPrefix(cookieValue(r, cookieName), personPrefix); isPerson {
		if err := h.engine.Approvals().EndSession(r.Context(), secret); err != nil {
			slog.Warn("a browser has signed out, but the store keeps its session until that expires", "error", err)
		}
	}
	h.clearCookie(w, cookieName)
	h.clearCookie(w, draftCookie)
	h.setCookie(w, traceCookie, traceOut, traceTime)
	h.redirect(w, firstPage)
}

func cookieValue(r *http.Request, name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (h *handler) clearCookie(w http.ResponseWriter, name string) {
	h.setCookie(w, name, "", -time.Second)
}

func (h *handler) setCookie(w http.ResponseWriter, name, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure wherever the console has TLS
		Name:     name,
		Value:    value,
		MaxAge:   int(life.Seconds()),
		Path:     h.URL.EscapedPath() + "/",
		HttpOnly: true,
		Secure:   h.URL.Scheme == "https",
		SameSite: http.SameSiteLaxMode, // under Strict, a link in a chat would arrive signed out
	})
}
