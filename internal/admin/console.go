package admin

import (
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/policy/decision"
)

// cardsPerPage is small, since each card has a call's arguments.
const cardsPerPage = 20

// A pageFunc does what a request asks, and fills in the page that answers it.
type pageFunc func(*approvals.Desk, *http.Request, *view) error

func (h *handler) routeConsole(routes *http.ServeMux) {
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { h.redirect(w, "/approvals") })
	for _, name := range []string{"console.css", "icon.svg"} {
		routes.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/"+name) })
	}
	h.routeSignIn(routes)

	// A form's encoding takes up to three bytes for one.
	approvalsPage := func(fill pageFunc) http.Handler {
		return http.MaxBytesHandler(h.page("approvals", "Approvals", fill), 3*maxAnswerBody)
	}
	effectsPage := func(fill pageFunc) http.Handler {
		return http.MaxBytesHandler(h.page("effects", "Unknown effects", fill), 3*maxResolveBody)
	}
	routes.Handle("GET /approvals", approvalsPage(listApprovals))
	routes.Handle("GET /approvals/{id}", approvalsPage(showApproval))
	routes.Handle("POST /approvals/{id}/approve", approvalsPage(answerForm((*approvals.Desk).Approve)))
	routes.Handle("POST /approvals/{id}/deny", approvalsPage(answerForm((*approvals.Desk).Deny)))
	routes.Handle("GET /effects", effectsPage(listEffects))
	routes.Handle("GET /effects/{id}", effectsPage(showEffect))
	routes.Handle("POST /effects/{id}/resolve", effectsPage(resolveForm))
	routes.Handle("GET /decisions", h.page("decisions", "Recent decisions", h.listDecisions))
}

// page serves a section to someone who is signed in. A form that succeeds
// redirects to its item.
func (h *handler) page(section, title string, fill pageFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := view{Section: section, Title: title, status: http.StatusOK}
		here := "/" + section
		if id := r.PathValue("id"); id != "" {
			v.Single = true
			here += "/" + url.PathEscape(id)
		}
		desk, err := h.deskOf(r)
		if err != nil {
			h.askToSignIn(w, here, r.PostFormValue("reason")+r.PostFormValue("result"), err)
			return
		}
		v.Typed = h.takeDraft(w, r, here)
		v.Person = desk.Name()
		err = r.ParseForm()
		if err == nil {
			err = fill(desk, r, &v)
		}
		if err == nil && r.Method == http.MethodPost {
			h.redirect(w, here)
			return
		}
		h.render(w, section, v.withError(err))
	}
}

func (h *handler) redirect(w http.ResponseWriter, page string) {
	w.Header().Set("Location", h.URL.EscapedPath()+page)
	w.WriteHeader(http.StatusSeeOther)
}

// firstItems returns the first page that holds something for this person, and the cursor of the next.
func firstItems[T any](read lister[T], desk *approvals.Desk, r *http.Request) ([]T, string, error) {
	cursor := r.Form.Get("cursor")
	for {
		page, err := read(desk, r.Context(), "", cursor, cardsPerPage)
		if err != nil || len(page.Items) > 0 || page.Next == "" {
			return page.Items, page.Next, err
		}
		cursor = page.Next
	}
}

func oneItem[T any](read getter[T], desk *approvals.Desk, r *http.Request) ([]T, error) {
	item, err := read(desk, r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return []T{item}, nil
}

func (h *handler) listDecisions(desk *approvals.Desk, _ *http.Request, v *view) error {
	v.Decisions = h.Recent.rows(desk.MaySee)
	return nil
}

func listApprovals(desk *approvals.Desk, r *http.Request, v *view) (err error) {
	v.Approvals, v.Next, err = firstItems((*approvals.Desk).Approvals, desk, r)
	return err
}

func listEffects(desk *approvals.Desk, r *http.Request, v *view) (err error) {
	v.Attempts, v.Next, err = firstItems((*approvals.Desk).Attempts, desk, r)
	return err
}

func showApproval(desk *approvals.Desk, r *http.Request, v *view) (err error) {
	v.Approvals, err = oneItem((*approvals.Desk).Approval, desk, r)
	return err
}

func showEffect(desk *approvals.Desk, r *http.Request, v *view) (err error) {
	v.Attempts, err = oneItem((*approvals.Desk).Attempt, desk, r)
	return err
}

func answerForm(give answerer) pageFunc {
	return func(desk *approvals.Desk, r *http.Request, v *view) error {
		v.Typed = r.PostForm.Get("reason")
		_, err := give(desk, r.Context(), r.PathValue("id"), v.Typed)
		if err != nil {
			_ = showApproval(desk, r, v) // the first error is the one to show
		}
		return err
	}
}

func resolveForm(desk *approvals.Desk, r *http.Request, v *view) error {
	v.Typed = r.PostForm.Get("result")
	err := resolveAsTyped(desk, r, v.Typed)
	if err != nil {
		_ = showEffect(desk, r, v) // the first error is the one to show
	}
	return err
}

func resolveAsTyped(desk *approvals.Desk, r *http.Request, typed string) error {
	result := TrimJSON([]byte(typed))
	if len(result) > 0 && !jsontext.Value(result).IsValid() {
		return refuse(http.StatusBadRequest, "the result is not valid JSON; mend it, or leave it empty")
	}
	effect := decision.Effect(r.PostForm.Get("effect"))
	_, err := desk.Resolve(r.Context(), r.PathValue("id"), effect, result, "")
	return err
}
