package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	strict "github.com/go-json-experiment/json"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/policy/decision"
)

const (
	maxAnswerBody  = 16 << 10
	maxResolveBody = 1<<20 + maxAnswerBody // the largest result that the ledger keeps
)

// An Answer is the body of an approve, a deny or a withdraw.
type Answer struct {
	Reason string `json:"reason"`
}

// A Resolution is the body of a resolve.
type Resolution struct {
	Effect decision.Effect `json:"effect"`
	Result json.RawMessage `json:"result,omitempty"`
	Reason string          `json:"reason,omitempty"`
}

// A Failure is the body of every error.
type Failure struct {
	Error string `json:"error"`
}

// The shapes of a Desk's methods.
type (
	getter[T any] func(*approvals.Desk, context.Context, string) (T, error)
	answerer      func(*approvals.Desk, context.Context, string, string) (decision.Approval, error)
)

// An endpoint answers a request of someone who has signed in.
type endpoint[T any] func(*approvals.Desk, *http.Request) (T, error)

func (h *handler) routeAPI(routes *http.ServeMux) {
	approve := serveJSON(h, answer((*approvals.Desk).Approve))
	deny := serveJSON(h, answer((*approvals.Desk).Deny))
	withdraw := serveJSON(h, answer((*approvals.Desk).Withdraw))
	routes.Handle("GET /api/approvals", serveJSON(h, list((*approvals.Desk).ListApprovals)))
	routes.Handle("GET /api/approvals/{id}", serveJSON(h, get((*approvals.Desk).Approval)))
	routes.Handle("POST /api/approvals/{id}/approve", http.MaxBytesHandler(approve, maxAnswerBody))
	routes.Handle("POST /api/approvals/{id}/deny", http.MaxBytesHandler(deny, maxAnswerBody))
	routes.Handle("POST /api/approvals/{id}/withdraw", http.MaxBytesHandler(withdraw, maxAnswerBody))
	routes.Handle("GET /api/effects", serveJSON(h, list((*approvals.Desk).ListAttempts)))
	routes.Handle("GET /api/effects/{id}", serveJSON(h, get((*approvals.Desk).Attempt)))
	routes.Handle("POST /api/effects/{id}/resolve", http.MaxBytesHandler(serveJSON(h, resolve), maxResolveBody))
	routes.Handle("GET /api/history", serveJSON(h, historyPage))
	routes.Handle("GET /api/history/{id}", serveJSON(h, historyStory))
	routes.Handle("GET /api/overview", serveJSON(h, historyOverview))
	routes.HandleFunc("/api/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, refuse(http.StatusNotFound, "no such route: GET /api/approvals, /api/effects, /api/history or /api/overview, "+
			"or POST to an item's approve, deny, withdraw or resolve"))
	})
}

// serveJSON serves an endpoint to the holder of a bearer token. It takes no
// cookie, so that no page can borrow a person's sign-in.
func serveJSON[T any](h *handler, serve endpoint[T]) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
		token = strings.TrimSpace(token)
		if token == "" || !strings.EqualFold(scheme, "Bearer") {
			writeError(w, refuse(http.StatusUnauthorized, "send Authorization: Bearer with the admin token or an approver's JWT"))
			return
		}
		desk, err := h.deskOfToken(r, token)
		if err != nil {
			writeError(w, err)
			return
		}
		value, err := serve(desk, r)
		if err != nil {
			writeError(w, err)
			return
		}
		writeJSON(w, http.StatusOK, value)
	}
}

func list[T any](read func(*approvals.Desk, context.Context, approvals.Filter) (approvals.Listing[T], error)) endpoint[decision.Page[T]] {
	return func(desk *approvals.Desk, r *http.Request) (decision.Page[T], error) {
		query := r.URL.Query()
		limit, err := approvals.ParseLimit(query)
		if err != nil {
			return decision.Page[T]{}, err
		}
		listing, err := read(desk, r.Context(), approvals.Filter{
			State:  decision.State(query.Get("state")),
			Caller: query.Get("caller"),
			Tool:   query.Get("tool"),
			Pack:   query.Get("pack"),
			Cursor: query.Get("cursor"),
			Limit:  limit,
			MayEnd: true,
		})
		return listing.Page, err
	}
}

func get[T any](read getter[T]) endpoint[T] {
	return func(desk *approvals.Desk, r *http.Request) (T, error) {
		return read(desk, r.Context(), r.PathValue("id"))
	}
}

func answer(give answerer) endpoint[decision.Approval] {
	return func(desk *approvals.Desk, r *http.Request) (decision.Approval, error) {
		body, err := readJSON[Answer](r, `empty, or {"reason": "…"}`)
		if err != nil {
			return decision.Approval{}, err
		}
		return give(desk, r.Context(), r.PathValue("id"), body.Reason)
	}
}

func resolve(desk *approvals.Desk, r *http.Request) (decision.Attempt, error) {
	body, err := readJSON[Resolution](r, `{"effect": "committed" or "impossible"} and, if known, "result"`)
	if err != nil {
		return decision.Attempt{}, err
	}
	if string(body.Result) == "null" {
		body.Result = nil
	}
	return desk.Resolve(r.Context(), r.PathValue("id"), body.Effect, body.Result, body.Reason)
}

// readJSON reads a body, which may be empty. form describes a right one, for the error.
func readJSON[T any](r *http.Request, form string) (body T, err error) {
	text, err := io.ReadAll(r.Body)
	text = TrimJSON(text)
	if err != nil || len(text) == 0 {
		return body, err
	}
	if err := strict.Unmarshal(text, &body, strict.RejectUnknownMembers(true)); err != nil {
		return body, refuse(http.StatusBadRequest, "the body must be %s (%v)", form, err)
	}
	return body, nil
}

// TrimJSON takes off the byte order mark and the spaces that editors put around a JSON text.
func TrimJSON(text []byte) []byte {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	return bytes.TrimSpace(text)
}

func writeError(w http.ResponseWriter, err error) {
	refusal := refusalOf(err)
	writeJSON(w, refusal.Status, Failure{refusal.Message})
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	writeHead(w, status, "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // fails only if the client has gone
}

func writeHead(w http.ResponseWriter, status int, contentType string) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", `Bearer realm="toolgate"`)
	}
	if status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
}
