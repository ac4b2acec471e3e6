package admin

import (
	"encoding/base64"
	"net/http"
	"strings"
	"time"
)

// A draft is what a person typed into a form that found their sign-in expired.
// It waits in a cookie, which survives a trip to the provider and to any replica.
const (
	draftCookie = "toolgate_draft"
	draftTime   = 30 * time.Minute
)

// keepDraft reports false if the text is too long for a cookie.
func (h *handler) keepDraft(w http.ResponseWriter, page, typed string) bool {
	value := base64.RawURLEncoding.EncodeToString([]byte(page + "\n" + typed))
	if len(value) > maxCookie {
		return false
	}
	h.setCookie(w, draftCookie, value, draftTime)
	return true
}

// takeDraft returns, once, what was typed for a page before the person had to sign in again.
func (h *handler) takeDraft(w http.ResponseWriter, r *http.Request, page string) string {
	draft, err := base64.RawURLEncoding.DecodeString(cookieValue(r, draftCookie))
	typed, isForPage := strings.CutPrefix(string(draft), page+"\n")
	if err != nil || !isForPage {
		return ""
	}
	h.clearCookie(w, draftCookie)
	return typed
}
