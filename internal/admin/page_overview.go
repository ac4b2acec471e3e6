package admin

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"time"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/internal/history"
)

// A timeRange is a period that ends now.
type timeRange struct {
	Name, Label string
	length      time.Duration
}

const (
	day          = 24 * time.Hour
	defaultRange = "24h"
	// groupsShown is how many rows of a table are in view before it is unfolded.
	groupsShown = 10
)

var timeRanges = []timeRange{
	{"1h", "1 hour", time.Hour},
	{"6h", "6 hours", 6 * time.Hour},
	{"24h", "24 hours", day},
	{"7d", "7 days", 7 * day},
	{"30d", "30 days", 30 * day},
	{"90d", "90 days", 90 * day},
}

// An overview is the history's counts, ready for a page.
type overview struct {
	Range        string
	Ranges       []timeRange
	Since, Until time.Time
	Step         string
	Total        figures
	Chart        chart
	Tables       []table
}

// Figures are counts, with the address of the history that they count.
type figures struct {
	history.Counts
	Name string
	Link string // it has a query, which the template adds to
}

// A table has the figures of each tool, caller or rule. A rule's has one column of them.
type table struct {
	Title, Heading string
	Kind           string // calls, rules or shadow
	Empty          string
	First, Rest    []figures
}

func showOverview(desk *approvals.Desk, r *http.Request, v *view) error {
	name := cmp.Or(v.Query.Get("range"), defaultRange)
	at := slices.IndexFunc(timeRanges, func(t timeRange) bool { return t.Name == name })
	if at < 0 {
		return refuse(http.StatusBadRequest, "the range must be 1h, 6h, 24h, 7d, 30d or 90d")
	}
	now := time.Now()
	counted, err := desk.Overview(r.Context(), history.Period{Since: now.Add(-timeRanges[at].length), Until: now})
	if err != nil {
		return err
	}
	link := historyLink(v.Base, counted.Since, counted.Until)
	v.Overview = &overview{
		Range:  name,
		Ranges: timeRanges,
		Since:  counted.Since,
		Until:  counted.Until,
		Step:   map[time.Duration]string{5 * time.Minute: "5 minutes", time.Hour: "hour", day: "day"}[counted.Step],
		Total:  figures{Counts: counted.Total, Link: link},
		Chart:  newChart(v.Base, counted),
		Tables: []table{
			table{Title: "What shadow rules would have stopped", Heading: "Rule", Kind: "shadow", Empty: "No rule in shadow has objected."}.
				with(counted.ShadowRules, link+"&shadow=true&rule="),
			table{Title: "By rule", Heading: "Rule", Kind: "rules", Empty: "No rule has refused or held anything."}.
				with(counted.Rules, link+"&rule="),
			table{Title: "By tool", Heading: "Tool", Kind: "calls", Empty: "No tool was called."}.with(counted.Tools, link+"&tool="),
			table{Title: "By caller", Heading: "Caller", Kind: "calls", Empty: "Nobody has called."}.with(counted.Callers, link+"&caller="),
		},
	}
	return nil
}

// with fills the table. Each group's link is the prefix and its name.
func (t table) with(groups []history.Group, prefix string) table {
	rows := make([]figures, len(groups))
	for i, group := range groups {
		rows[i] = figures{Counts: group.Counts, Name: group.Name}
		if group.Name != "" { // the history has no filter for an anonymous caller
			rows[i].Link = prefix + url.QueryEscape(group.Name)
		}
	}
	shown := min(len(rows), groupsShown)
	t.First = rows[:shown]
	t.Rest = rows[shown:]
	return t
}

// Unfolded is the table of the rows that are out of view at first.
func (t table) Unfolded() table {
	t.First = t.Rest
	return t
}

func historyLink(base string, since, until time.Time) string {
	return withQuery(base+"/history", url.Values{"since": {since.Format(time.RFC3339)}, "until": {until.Format(time.RFC3339)}})
}

// A cell is one number of a table.
type cell struct {
	Count int64
	Link  string
}

// Cell links a count to the history under one more filter, unless there is nothing to see.
func (f figures) Cell(count int64, filter string) cell {
	if count == 0 || f.Link == "" {
		return cell{Count: count}
	}
	return cell{count, f.Link + filter}
}
