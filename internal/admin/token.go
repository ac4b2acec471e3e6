package admin

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/approvals"
)

// minTokenLength is the length, in characters, under which an admin token could be guessed.
const minTokenLength = 16

var errWrongToken = refuse(http.StatusUnauthorized, "that is neither the admin token nor a JWT that a pack verifies")

// CheckToken refuses an admin token that is too short. An empty one is fine: then only JWTs sign in.
func CheckToken(token string) error {
	if token != "" && utf8.RuneCountInString(token) < minTokenLength {
		return fmt.Errorf("TOOLGATE_ADMIN_TOKEN is short enough to guess; it needs at least %d characters. Make one with `openssl rand -hex 32`", minTokenLength)
	}
	return nil
}

func (h *handler) isAdminToken(token string) bool {
	given := sha256.Sum256([]byte(token))
	wanted := sha256.Sum256([]byte(h.Token))
	return h.Token != "" && hmac.Equal(given[:], wanted[:])
}

// deskOfToken signs in the holder of an approver's JWT or of the admin token.
func (h *handler) deskOfToken(r *http.Request, token string) (*approvals.Desk, error) {
	service := h.engine.Approvals()
	wrong := errWrongToken
	// A signature cannot be guessed, so a valid JWT never waits behind a guesser.
	if service.VerifiesTokens() && strings.Count(token, ".") == 2 {
		desk, err := service.AsBearer(r.Context(), token)
		if err == nil || refusalOf(err).Status != http.StatusUnauthorized {
			return desk, err
		}
		wrong = err
	}
	if err := h.throttle.attempt(r, h.isAdminToken(token), wrong); err != nil {
		return nil, err
	}
	return h.operatorsDesk(), nil
}

func (h *handler) operatorsDesk() *approvals.Desk {
	if h.Operator != "" {
		return h.engine.Approvals().AsUser(h.Operator)
	}
	return h.engine.Approvals().AsOperator()
}
