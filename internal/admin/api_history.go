package admin

import (
	"encoding/json"
	"net/http"
	"net/url"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

// Items is a page of the history, or a story, as the API gives it.
type Items = decision.Page[json.RawMessage]

// strictQuery refuses what [url.URL.Query] would leave out without a word.
func strictQuery(r *http.Request, known ...string) (url.Values, error) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "the query cannot be read; percent-encode its values")
	}
	return query, approvals.CheckParameters(query, known...)
}

func itemsOf(rows []history.Row, next string) Items {
	items := make([]json.RawMessage, len(rows))
	for i := range rows {
		items[i] = rows[i].Item
	}
	return Items{Items: items, Next: next}
}

func historyPage(desk *approvals.Desk, r *http.Request) (Items, error) {
	query, err := strictQuery(r, "caller", "tool", "verdict", "code", "pack", "rule", "shadow", "since", "until", "cursor", "limit")
	if err != nil {
		return Items{}, err
	}
	filter, err := approvals.ParseHistoryFilter(query, desk.Now())
	if err != nil {
		return Items{}, err
	}
	page, err := desk.History(r.Context(), filter)
	return itemsOf(page.Rows, page.Next), err
}

// historyStory is always one page. It takes a list's parameters, for a client that sends them to every list.
func historyStory(desk *approvals.Desk, r *http.Request) (Items, error) {
	if _, err := strictQuery(r, "cursor", "limit"); err != nil {
		return Items{}, err
	}
	rows, err := desk.Story(r.Context(), r.PathValue("id"))
	return itemsOf(rows, ""), err
}

func historyOverview(desk *approvals.Desk, r *http.Request) (history.Overview, error) {
	query, err := strictQuery(r, "since", "until", "pack")
	if err != nil {
		return history.Overview{}, err
	}
	period, err := approvals.ParsePeriod(query, desk.Now())
	if err != nil {
		return history.Overview{}, err
	}
	return desk.Overview(r.Context(), period)
}
