package admin

import (
	"cmp"
	"embed"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
)

//go:embed web
var web embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"runs":     runs,
	"spelled":  spelled,
	"sentence": sentence,
	"state":    stateName,
	"tree":     tree,
	"segment":  url.PathEscape,
	"relative": humanize.Time,
	"utc":      func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05Z") },
	"minute":   func(t time.Time) string { return t.UTC().Format("Jan 2, 15:04") },
	"size":     func(text []byte) string { return humanize.IBytes(uint64(len(text))) },
	"comma":    func(n int) string { return humanize.Comma(int64(n)) },
	"comma64":  humanize.Comma,
}).ParseFS(web, "web/*.html"))

// A view is what a template shows.
type view struct {
	Base, Section, Title string
	Person               string // empty before the sign-in
	Problem, Done        string
	OnCard               bool       // the problem is shown beside the form that it is about
	Back                 string     // a link to the list that the page came from
	Story                string     // a link to the story of an item that is gone
	Single               bool       // the page is one item's own
	Query                url.Values // of the page's address
	Address              string     // of the page that a form was on, if this page answers one
	Typed                string     // in a form that was refused

	Queue     *queue
	Approvals []approvalCard
	Attempts  []attemptCard
	History   *excerpt
	Overview  *overview

	status int
}

// withError makes the page show err, if it is not nil.
func (v view) withError(err error) view {
	if err != nil {
		refusal := refusalOf(err)
		v.status = refusal.Status
		v.Problem = refusal.Message
	}
	return v
}

// offerStory links to the history of an item that the store no longer has.
func (v *view) offerStory(r *http.Request, err error) {
	if refusalOf(err).Status == http.StatusNotFound {
		v.Story = v.Base + historySection.address(r)
	}
}

// IsUnavailable reports whether the page could come up whole if it were loaded again.
func (v view) IsUnavailable() bool { return v.status == http.StatusServiceUnavailable && v.Typed == "" }

// Unsent is what was typed, if an error has left the page with no form to hold it.
func (v view) Unsent() string {
	if v.Problem == "" || len(v.Approvals)+len(v.Attempts) > 0 {
		return ""
	}
	return v.Typed
}

// Link is the section's first page under the same filters, changed by names and values in turn.
func (v view) Link(changes ...string) string {
	query := url.Values{}
	maps.Copy(query, v.Query)
	query.Del("cursor")
	for change := range slices.Chunk(changes, 2) {
		query.Set(change[0], change[1])
	}
	return withQuery(v.Base+"/"+v.Section, query)
}

// withQuery leaves out the values that are empty.
func withQuery(path string, query url.Values) string {
	query = maps.Clone(query)
	maps.DeleteFunc(query, func(name string, _ []string) bool { return query.Get(name) == "" })
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

func render(w http.ResponseWriter, v view) {
	writeHead(w, v.status, "text/html; charset=utf-8")
	// A form follows its arguments, so a page that breaks off offers no answer to half a call.
	_ = templates.ExecuteTemplate(w, cmp.Or(v.Section, "missing")+".html", v)
}
