package admin

import (
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/policy/decision"
)

// An excerpt is a page of the history's list, or the story of one id.
type excerpt struct {
	ID      string
	Entries []*entry
	Next    string
}

// Verdicts are the filter's choices.
func (view) Verdicts() []decision.Verdict {
	return []decision.Verdict{decision.Allow, decision.Block, decision.Pending, decision.Replay}
}

func listHistory(desk *approvals.Desk, r *http.Request, v *view) error {
	filter, err := approvals.ParseHistoryFilter(v.Query, time.Now())
	if err != nil {
		return err
	}
	page, err := desk.History(r.Context(), filter)
	if err != nil {
		return err
	}
	entries, err := newEntries(page.Rows, namesListed)
	if err != nil {
		return err
	}
	v.History = &excerpt{Entries: entries, Next: page.Next}
	return nil
}

// showStory shows what is still in the ledger under an id, and all that the history has.
func showStory(desk *approvals.Desk, r *http.Request, v *view) error {
	id := r.PathValue("id")
	found, err := desk.Find(r.Context(), id)
	if err != nil {
		return err
	}
	if found.Approval != nil {
		v.addApproval(desk, *found.Approval)
	}
	if found.Attempt != nil {
		v.addAttempt(desk, *found.Attempt)
	}
	rows, err := desk.Story(r.Context(), id)
	if err != nil && found != (approvals.Found{}) {
		v.Problem = refusalOf(err).Message // the item can still be answered
		return nil
	}
	if err != nil {
		return err
	}
	entries, err := newEntries(rows, math.MaxInt)
	if err != nil {
		return err
	}
	v.History = &excerpt{ID: id, Entries: entries}
	return nil
}

// search opens the story of an id, which may have been copied with the punctuation around it.
func (h *handler) search(w http.ResponseWriter, r *http.Request) {
	id := strings.Trim(r.FormValue("id"), " \t\r\n\u00a0\"'`“”‘’()[]<>,;:.")
	if id == "" {
		h.redirect(w, "/history")
		return
	}
	h.redirect(w, "/history/"+url.PathEscape(id))
}
