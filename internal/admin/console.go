package admin

import (
	"net/http"
	"net/url"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/policy/decision"
)

// maxSeveralBody holds a reason and the ids of the most calls that are answered at once.
const maxSeveralBody = 256 << 10

// A section is a part of the console, with an entry in its navigation.
type section struct{ name, title string }

var (
	approvalsSection = section{"approvals", "Approvals"}
	effectsSection   = section{"effects", "Unknown effects"}
	historySection   = section{"history", "History"}
	overviewSection  = section{"overview", "Overview"}
)

// A pageFunc does what a request asks, and fills in the page that answers it.
type pageFunc func(*approvals.Desk, *http.Request, *view) error

func (h *handler) routeConsole(routes *http.ServeMux) {
	for _, name := range []string{"console.css", "console.js", "icon.svg"} {
		routes.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, web, "web/"+name) })
	}
	h.routeSignIn(routes)
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { h.redirect(w, "/approvals") })
	routes.Handle("/", h.page(section{title: "No such page"}, noSuchPage))

	routes.Handle("GET /approvals", h.page(approvalsSection, listApprovals))
	routes.Handle("GET /approvals/{id}", h.page(approvalsSection, showApproval))
	routes.Handle("POST /approvals", http.MaxBytesHandler(h.page(approvalsSection, answerSeveral), maxSeveralBody))
	for _, action := range []string{decision.ActionApprove, decision.ActionDeny, decision.ActionWithdraw} {
		h.routeForm(routes, approvalsSection, action, answerForm(action), maxAnswerBody)
	}

	routes.Handle("GET /effects", h.page(effectsSection, listEffects))
	routes.Handle("GET /effects/{id}", h.page(effectsSection, showEffect))
	h.routeForm(routes, effectsSection, decision.ActionResolve, resolveForm, maxResolveBody)

	routes.Handle("GET /history", h.page(historySection, listHistory))
	routes.Handle("GET /history/{id}", h.page(historySection, showStory))
	routes.Handle("GET /decisions", h.page(historySection, listHistory))
	routes.HandleFunc("GET /search", h.search)
	routes.Handle("GET /overview", h.page(overviewSection, showOverview))
}

// routeForm serves an action on an item. An error leaves the action's address
// in the browser, so a GET of it leads to the item.
func (h *handler) routeForm(routes *http.ServeMux, s section, action string, fill pageFunc, maxBody int64) {
	path := "/" + s.name + "/{id}/" + action
	// A form's encoding takes up to three bytes for one.
	routes.Handle("POST "+path, http.MaxBytesHandler(h.page(s, fill), 3*maxBody))
	routes.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) { h.redirect(w, s.address(r)) })
}

// address is the page that a request is for, or that its form was on.
func (s section) address(r *http.Request) string {
	if id := r.PathValue("id"); id != "" {
		return "/" + s.name + "/" + url.PathEscape(id)
	}
	return withQuery("/"+s.name, r.URL.Query())
}

// page serves a section to someone who is signed in. An item's form that
// succeeds redirects to the item.
func (h *handler) page(s section, fill pageFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		here := s.address(r)
		formErr := r.ParseForm()
		typed := mainField(r.PostForm)
		desk, err := h.deskOf(r)
		if err != nil {
			h.askToSignIn(w, here, typed, err)
			return
		}
		v := view{
			Base:    h.URL.EscapedPath(),
			Section: s.name,
			Title:   s.title,
			Person:  desk.Name(),
			Single:  r.PathValue("id") != "",
			Query:   r.URL.Query(),
			Typed:   typed,
			status:  http.StatusOK,
		}
		isForm := r.Method == http.MethodPost
		if isForm {
			v.Address = here
		} else {
			v.Typed = h.takeDraft(w, r, here)
		}
		err = formErr
		if err == nil {
			err = fill(desk, r, &v)
		}
		if err == nil && isForm && v.Single {
			h.redirect(w, here)
			return
		}
		render(w, v.withError(err))
	}
}

// mainField is what was typed as a resolution's result or, in any other form, as the reason.
func mainField(form url.Values) string {
	if form.Has("result") {
		return form.Get("result")
	}
	return form.Get("reason")
}

func (h *handler) redirect(w http.ResponseWriter, page string) {
	w.Header().Set("Location", h.URL.EscapedPath()+page)
	w.WriteHeader(http.StatusSeeOther)
}

func noSuchPage(*approvals.Desk, *http.Request, *view) error {
	return refuse(http.StatusNotFound, "the console has no page at this address; choose a section above, or search for an id")
}
