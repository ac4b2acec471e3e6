package admin

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const (
	beginPath    = "/signin/openid"
	callbackPath = "/signin/callback"

	flowPrefix = "toolgate_flow_"
	flowTime   = 15 * time.Minute
)

var errNoFlow = refuse(http.StatusUnauthorized, "this sign-in has expired, or began in another browser; sign in again")

// A flow is one trip to the provider. It waits in a cookie, so any replica can
// finish it, and the cookie is named for its state, so two tabs can each have one.
type flow struct {
	verifier string // PKCE's secret, which only this browser and toolgate know
	next     string
}

func (f flow) derive(purpose string) string {
	digest := sha256.Sum256([]byte(purpose + " " + f.verifier))
	return hex.EncodeToString(digest[:16])
}

func (f flow) state() string { return f.derive("state") }
func (f flow) nonce() string { return f.derive("nonce") }

func (f flow) encode() string {
	return f.verifier + "." + base64.RawURLEncoding.EncodeToString([]byte(f.next))
}

// flowOf returns the flow that this browser began with a state.
func flowOf(r *http.Request, state string) (flow, bool) {
	verifier, encoded, _ := strings.Cut(cookieValue(r, flowPrefix+state), ".")
	next, err := base64.RawURLEncoding.DecodeString(encoded)
	f := flow{verifier: verifier, next: string(next)}
	return f, err == nil && verifier != "" && f.state() == state
}

// beginURL is absolute, since the flow's cookie must be set on the host to which the provider returns.
func (h *handler) beginURL(next string) string {
	return h.URL.String() + beginPath + "?" + url.Values{"next": {ownPage(next)}}.Encode()
}

func (h *handler) callbackURL() string { return h.URL.String() + callbackPath }

// beginOpenID sends the browser to the provider.
func (h *handler) beginOpenID(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := providerContext(r)
	defer cancel()
	f := flow{verifier: oauth2.GenerateVerifier(), next: ownPage(r.FormValue("next"))}
	provider, err := h.OpenID.discover(ctx)
	if err != nil {
		h.askToSignIn(w, f.next, "", err)
		return
	}
	options := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(f.verifier), oidc.Nonce(f.nonce())}
	if cookieValue(r, traceCookie) == traceOut {
		// Or the provider, where they are still signed in, would let the next person in unasked.
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	}
	h.setCookie(w, flowPrefix+f.state(), f.encode(), flowTime)
	http.Redirect(w, r, h.OpenID.client(provider, h.callbackURL()).AuthCodeURL(f.state(), options...), http.StatusSeeOther)
}

// finishOpenID takes the browser back from the provider.
func (h *handler) finishOpenID(w http.ResponseWriter, r *http.Request) {
	f, isOwn := flowOf(r, r.FormValue("state"))
	if !isOwn {
		h.askToSignIn(w, firstPage, "", errNoFlow)
		return
	}
	h.clearCookie(w, flowPrefix+f.state())
	secret, err := h.sessionOfCallback(r, f)
	if err != nil {
		if refusalOf(err).Status == http.StatusForbidden {
			h.setCookie(w, traceCookie, traceOut, traceTime) // so that they can try another account
		}
		h.askToSignIn(w, f.next, "", err)
		return
	}
	h.startSession(w, personPrefix+secret, h.OpenID.SessionTime, f.next)
}

func (h *handler) sessionOfCallback(r *http.Request, f flow) (string, error) {
	if code := r.FormValue("error"); code != "" {
		return "", refuse(http.StatusForbidden, "the provider did not sign you in: %.100s %.300s", code, r.FormValue("error_description"))
	}
	ctx, cancel := providerContext(r)
	defer cancel()
	person, err := h.OpenID.redeem(ctx, h.callbackURL(), r.FormValue("code"), f)
	if err != nil {
		return "", err
	}
	return h.engine.Approvals().StartSession(r.Context(), person, h.OpenID.SessionTime)
}
