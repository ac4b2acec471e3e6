package admin

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"regexp"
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

// ownPage matches the only places to which a sign-in leads.
var ownPage = regexp.MustCompile(`^/(approvals|effects|decisions)(/[\w-][\w.-]*)?$`)

var errSessionEnded = refuse(http.StatusUnauthorized, "your session has ended; sign in again")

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
		return nil, errSessionEnded
	}
	// Anyone can sign a pass with a guess at the token, so this is an attempt like any other.
	isSigned := hmac.Equal([]byte(session), []byte(h.pass(expires)))
	if err := h.throttle.attempt(r, isSigned, errSessionEnded); err != nil {
		return nil, err
	}
	return h.engine.Approvals().AsOperator(), nil
}

func (h *handler) signIn(w http.ResponseWriter, r *http.Request) {
	session, err := h.newSession(r)
	next := r.PostForm.Get("next")
	if err != nil {
		h.askToSignIn(w, next, err)
		return
	}
	if !ownPage.MatchString(next) {
		next = "/approvals"
	}
	h.setCookie(w, session, int(sessionTime.Seconds()))
	h.redirect(w, next)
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
		expires := time.Now().Add(sessionTime)
		return h.pass(expires.Unix()), nil
	}
	if len(token) > maxCookie {
		return "", refuse(http.StatusBadRequest, "a browser cannot keep a token over %d bytes; get one with fewer claims, or use the command line", maxCookie)
	}
	return token, nil
}

func (h *handler) signOut(w http.ResponseWriter, _ *http.Request) {
	h.setCookie(w, "", -1)
	h.redirect(w, "/approvals")
}

func (h *handler) setCookie(w http.ResponseWriter, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure wherever the console has TLS
		Name:     cookieName,
		Value:    value,
		MaxAge:   maxAge,
		Path:     h.URL.Path + "/",
		HttpOnly: true,
		Secure:   h.URL.Scheme == "https",
		SameSite: http.SameSiteLaxMode, // under Strict, a link in a chat would arrive signed out
	})
}

func (h *handler) askToSignIn(w http.ResponseWriter, next string, cause error) {
	v := view{Title: "Sign in", Next: next, status: http.StatusUnauthorized}
	h.render(w, "signin", v.withError(cause))
}
