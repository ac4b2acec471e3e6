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

// A filler does what a request asks, and fills in the page that answers it.
type filler func(*approvals.Desk, *http.Request, *view) error

func (a *admin) routeConsole(routes *http.ServeMux) {
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { a.redirect(w, "/approvals") })
	for _, name := range []string{"console.css", "icon.svg"} {
		routes.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/"+name) })
	}
	routes.Handle("POST /signin", http.MaxBytesHandler(http.HandlerFunc(a.signIn), maxAnswerBody))
	routes.HandleFunc("POST /signout", a.signOut)

	// A form's encoding takes up to three bytes for one.
	approvalsPage := func(fill filler) http.Handler {
		return http.MaxBytesHandler(a.page("approvals", "Approvals", fill), 3*maxAnswerBody)
	}
	effects := func(fill filler) http.Handler {
		return http.MaxBytesHandler(a.page("effects", "Unknown effects", fill), 3*maxResolveBody)
	}
	routes.Handle("GET /approvals", approvalsPage(listApprovals))
	routes.Handle("GET /approvals/{id}", approvalsPage(showApproval))
	routes.Handle("POST /approvals/{id}/approve", approvalsPage(answerForm((*approvals.Desk).Approve)))
	routes.Handle("POST /approvals/{id}/deny", approvalsPage(answerForm((*approvals.Desk).Deny)))
	routes.Handle("GET /effects", effects(listEffects))
	routes.Handle("GET /effects/{id}", effects(showEffect))
	routes.Handle("POST /effects/{id}/resolve", effects(resolveForm))
	routes.Handle("GET /decisions", a.page("decisions", "Recent decisions", func(desk *approvals.Desk, _ *http.Request, v *view) error {
		v.Decisions = a.Recent.rows(desk.MaySee)
		return nil
	}))
}

// page serves a section to someone who is signed in. A form that succeeds leads to its item.
func (a *admin) page(section, title string, fill filler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := view{Section: section, Title: title, status: http.StatusOK}
		here := "/" + section
		if id := r.PathValue("id"); id != "" {
			v.Single = true
			here = here + "/" + url.PathEscape(id)
		}
		cookie, err := r.Cookie(cookieName)
		if err != nil {
			a.askToSignIn(w, here, nil)
			return
		}
		desk, err := a.deskOfSession(r.Context(), cookie.Value)
		if err != nil {
			a.askToSignIn(w, here, err)
			return
		}
		v.Person = desk.Name()
		err = r.ParseForm()
		if err == nil {
			err = fill(desk, r, &v)
		}
		if err == nil && r.Method == http.MethodPost {
			a.redirect(w, here)
			return
		}
		a.render(w, section, v.failed(err))
	}
}

func (a *admin) redirect(w http.ResponseWriter, page string) {
	w.Header().Set("Location", a.URL.EscapedPath()+page)
	w.WriteHeader(http.StatusSeeOther)
}

// firstItems passes over pages that hold nothing for this person.
func firstItems[T any](read lister[T], desk *approvals.Desk, r *http.Request) ([]T, string, error) {
	for cursor := r.Form.Get("cursor"); ; {
		page, err := read(desk, r.Context(), "", cursor, cardsPerPage)
		cursor = page.Next
		if err != nil || len(page.Items) > 0 || cursor == "" {
			return page.Items, cursor, err
		}
	}
}

func oneItem[T any](read getter[T], desk *approvals.Desk, r *http.Request) ([]T, error) {
	item, err := read(desk, r.Context(), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return []T{item}, nil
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

func answerForm(give answerer) filler {
	return func(desk *approvals.Desk, r *http.Request, v *view) error {
		v.Typed = r.PostForm.Get("reason")
		_, err := give(desk, r.Context(), r.PathValue("id"), v.Typed)
		if err != nil {
			_ = showApproval(desk, r, v) // the first error is the one to show
		}
		return err
	}
}

func resolveForm(desk *approvals.Desk, r *http.Request, v *view) (err error) {
	v.Typed = r.PostForm.Get("result")
	if result := TrimJSON([]byte(v.Typed)); len(result) > 0 && !jsontext.Value(result).IsValid() {
		err = refuse(http.StatusBadRequest, "the result is not valid JSON; mend it, or leave it empty")
	} else {
		_, err = desk.Resolve(r.Context(), r.PathValue("id"), decision.Effect(r.PostForm.Get("effect")), result)
	}
	if err != nil {
		_ = showEffect(desk, r, v) // the first error is the one to show
	}
	return err
}
