package admin

import (
	"crypto/hmac"
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/engine"
)

// LinkTime is how long a link of a [Local] works, if nobody uses it.
const LinkTime = 2 * time.Minute

const (
	linkPath   = "/open/"
	getNewLink = "press Enter where toolgate console runs, for a new link"
)

// A Local is the console for the one user of a machine, who opens it with a one-time link.
//
// It lies under a random path. A browser sends a cookie to every port of a host,
// and the path keeps this one from a server that an agent has started on loopback.
type Local struct {
	sessions *handler
	console  http.Handler

	mu      sync.Mutex
	code    string // of the link; empty once it is used
	expires time.Time
}

// NewLocal is for a listener on a loopback address. It chooses config's Token and URL.
func NewLocal(e *engine.Engine, address string, config Config) *Local {
	config.Token = rand.Text() + rand.Text()
	config.URL = &url.URL{Scheme: "http", Host: address, Path: "/" + strings.ToLower(rand.Text())}
	config.opensByLink = true
	return &Local{sessions: &handler{Config: config}, console: NewHandler(e, config)}
}

// NewLink returns a link that signs one browser in. An earlier one no longer works.
func (l *Local) NewLink() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.code = rand.Text()
	l.expires = time.Now().Add(LinkTime)
	return "http://" + l.sessions.URL.Host + linkPath + l.code
}

func (l *Local) spend(code string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	isGood := l.code != "" && hmac.Equal([]byte(code), []byte(l.code)) && time.Now().Before(l.expires)
	if isGood {
		l.code = ""
	}
	return isGood
}

func (l *Local) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := l.sessions
	code, isLink := strings.CutPrefix(r.URL.Path, linkPath)
	w.Header().Set("Cache-Control", "no-store")
	switch {
	case r.Host != h.URL.Host: // as when a site has had its own name resolve to loopback
		http.Error(w, "This console answers only at "+h.URL.Host+".", http.StatusForbidden)
	case strings.HasPrefix(r.URL.Path, h.URL.Path+"/"):
		l.console.ServeHTTP(w, r)
	case !isLink || r.Method != http.MethodGet:
		http.Error(w, "This console opens with a one-time link; "+getNewLink+".", http.StatusUnauthorized)
	case l.spend(code):
		h.startSession(w, h.newPass(), sessionTime, firstPage)
	default:
		http.Error(w, "This link has been used, or has expired; "+getNewLink+".", http.StatusUnauthorized)
	}
}
