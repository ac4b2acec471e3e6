package admin

import (
	"context"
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

// A session is all in its cookie, so it holds on every replica. That is an
// approver's JWT, which is verified on each request, or the operator's pass.
const (
	cookieName  = "toolgate_session"
	passPrefix  = "operator:"
	sessionTime = 12 * time.Hour
	maxCookie   = 4000 // browsers silently drop one over 4096 bytes
)

// ownPage matches the only places to which a sign-in leads.
var ownPage = regexp.MustCompile(`^/(approvals|effects|decisions)(/[\w-][\w.-]*)?$`)

func (a *admin) isAdminToken(token string) bool {
	given := sha256.Sum256([]byte(token))
	wanted := sha256.Sum256([]byte(a.Token))
	return a.Token != "" && hmac.Equal(given[:], wanted[:])
}

func (a *admin) deskOfToken(ctx context.Context, token string) (*approvals.Desk, error) {
	switch {
	case a.isAdminToken(token):
		return a.engine.Approvals().AsOperator(), nil
	case a.engine.Approvals().VerifiesTokens() && strings.Count(token, ".") == 2:
		return a.engine.Approvals().AsBearer(ctx, token)
	default:
		return nil, refuse(http.StatusUnauthorized, "that is neither the admin token nor a JWT that a pack verifies")
	}
}

// pass stands in for the admin token, which never expires and so stays out of the browser.
func (a *admin) pass(expires int64) string {
	claim := passPrefix + strconv.FormatInt(expires, 10) + ":"
	mac := hmac.New(sha256.New, []byte(a.Token))
	mac.Write([]byte(claim))
	return claim + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (a *admin) deskOfSession(ctx context.Context, session string) (*approvals.Desk, error) {
	rest, isPass := strings.CutPrefix(session, passPrefix)
	if !isPass {
		return a.engine.Approvals().AsBearer(ctx, session)
	}
	seconds, _, _ := strings.Cut(rest, ":")
	expires, _ := strconv.ParseInt(seconds, 10, 64) // the pass is compared whole
	if a.Token == "" || time.Now().Unix() >= expires || !hmac.Equal([]byte(session), []byte(a.pass(expires))) {
		return nil, refuse(http.StatusUnauthorized, "your session has ended; sign in again")
	}
	return a.engine.Approvals().AsOperator(), nil
}

func (a *admin) signIn(w http.ResponseWriter, r *http.Request) {
	session, err := a.newSession(r)
	next := r.PostForm.Get("next")
	if err != nil {
		a.askToSignIn(w, next, err)
		return
	}
	if !ownPage.MatchString(next) {
		next = "/approvals"
	}
	a.setCookie(w, session, int(sessionTime.Seconds()))
	a.redirect(w, next)
}

func (a *admin) newSession(r *http.Request) (string, error) {
	if err := r.ParseForm(); err != nil {
		return "", err
	}
	token := strings.TrimSpace(r.PostForm.Get("token"))
	if a.isAdminToken(token) {
		return a.pass(time.Now().Add(sessionTime).Unix()), nil
	}
	if len(token) > maxCookie {
		return "", refuse(http.StatusBadRequest, "a browser cannot keep a token over %d bytes; get one with fewer claims, or use the command line", maxCookie)
	}
	_, err := a.deskOfToken(r.Context(), token)
	return token, err
}

func (a *admin) signOut(w http.ResponseWriter, _ *http.Request) {
	a.setCookie(w, "", -1)
	a.redirect(w, "/approvals")
}

func (a *admin) setCookie(w http.ResponseWriter, value string, maxAge int) {
	http.SetCookie(w, &http.Cookie{ //nolint:gosec // Secure wherever the console has TLS
		Name: cookieName, Value: value, MaxAge: maxAge, Path: a.URL.Path + "/",
		HttpOnly: true, Secure: a.URL.Scheme == "https",
		SameSite: http.SameSiteLaxMode, // under Strict, a link in a chat would arrive signed out
	})
}

func (a *admin) askToSignIn(w http.ResponseWriter, next string, cause error) {
	a.render(w, "signin", view{Title: "Sign in", Next: next, status: http.StatusUnauthorized}.failed(cause))
}
