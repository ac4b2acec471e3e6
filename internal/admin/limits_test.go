package admin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestLimitOnAProvidersAnswer(t *testing.T) {
	for padding, status := range map[int]int{1<<20 - 200: http.StatusSeeOther, 10 << 20: http.StatusServiceUnavailable} {
		provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"issuer":"http://%s","authorization_endpoint":"http://%[1]s/auth"}%s`, r.Host, strings.Repeat(" ", padding))
		}))
		t.Cleanup(provider.Close)
		f := newFixture(t)
		f.config.OpenID = &OpenID{Issuer: provider.URL, ClientID: "console", SessionTime: time.Hour}
		f.send("GET "+beginPath, "").is(status)
	}
}

func TestLimitsOnTheConsolesForms(t *testing.T) {
	f := newFixture(t)
	cookie := f.signIn(adminToken)
	selecting := func(calls int) string { return "action=deny" + strings.Repeat("&id=a", calls) }
	f.send("POST /approvals", selecting(9000), "Cookie", cookie).is(http.StatusBadRequest, "1 to 1000")
	f.send("POST /approvals", selecting(1)+strings.Repeat("a", 10*maxSeveralBody), "Cookie", cookie).is(http.StatusRequestEntityTooLarge)
}
