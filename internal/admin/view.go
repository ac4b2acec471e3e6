package admin

import (
	"embed"
	"html/template"
	"net/http"
	"time"

	"github.com/dustin/go-humanize"

	"toolgate.example/toolgate/policy/decision"
)

//go:embed web
var web embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{
	"runs":     runs,
	"tree":     tree,
	"relative": humanize.Time,
	"utc":      func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04:05Z") },
	"size":     func(text []byte) string { return humanize.IBytes(uint64(len(text))) },
}).ParseFS(web, "web/*.html"))

// maxListed is the size of the largest arguments that a list shows. A larger
// call is read, and answered, on its own page.
const maxListed = 8 << 10

// A view is what a template shows.
type view struct {
	Base, Section, Title string
	Person               string // empty before the sign-in
	Problem              string
	Single               bool   // the page is one item's own
	Next                 string // a list's cursor, or where a sign-in leads
	Typed                string // in a form that was refused

	Approvals []decision.Approval
	Attempts  []decision.Attempt
	Decisions []row

	status int
}

// Shows reports whether this page has room for the arguments.
func (v view) Shows(arguments []byte) bool { return v.Single || len(arguments) <= maxListed }

// withError makes the page show err, if it is not nil.
func (v view) withError(err error) view {
	if err != nil {
		refusal := refusalOf(err)
		v.status = refusal.Status
		v.Problem = refusal.Message
	}
	return v
}

func (h *handler) render(w http.ResponseWriter, name string, v view) {
	v.Base = h.URL.EscapedPath()
	writeHead(w, v.status, "text/html; charset=utf-8")
	// A form follows its arguments, so a page that breaks off offers no answer to half a call.
	_ = templates.ExecuteTemplate(w, name+".html", v)
}
