package admin

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/approvals"
)

// A session lives in its cookie alone, so it holds on every replica. The cookie
// is an approver's JWT, which is verified on each request, or the operator's pass.
const (
	cookieName  = "toolgate_session"
	passPrefix  = "operator:"
	sessionTime = 12 * time.Hour
	maxCookie   = 4000 // browsers silently drop one over 4096 bytes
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
	errExpired     = refuse(http.StatusUnauthorized, "your sign-in has expired; sign in again")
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

func (h *handler) deskOfSession(r *http.Request, session string) (*approvals.Desk, error) {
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
	return h.engine.Approvals().AsOperator(), nil
}

// startSession signs the browser in, and sends it on.
func (h *handler) startSession(w http.ResponseWriter, session, next string) {
	h.setCookie(w, cookieName, session, sessionTime)
	h.setCookie(w, traceCookie, traceIn, traceTime)
	h.redirect(w, ownPage(next))
}

func (h *handler) signOut(w http.ResponseWriter, _ *http.Request) {
	h.clearCookie(w, cookieName)
	h.clearCookie(w, draftCookie)
	h.setCookie(w, traceCookie, traceOut, time.Minute)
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
