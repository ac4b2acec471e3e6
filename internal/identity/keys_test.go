package identity

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/testutil/identitytest"
)

// A publisher serves a JWKS, or 503 while that is empty.
type publisher struct {
	*Identifier
	jwks    atomic.Value
	fetches atomic.Int32
	stall   sync.Mutex
}

func publish(t *testing.T, jwks string) *publisher {
	p := &publisher{}
	p.jwks.Store(jwks)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		p.fetches.Add(1)
		p.stall.Lock()
		defer p.stall.Unlock()
		if body, _ := p.jwks.Load().(string); body != "" {
			_, _ = io.WriteString(w, body)
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(server.Close)
	p.Identifier = New(trusting(RemoteKeys(server.URL + "?key=hunter2")))
	return p
}

// wantFetches lets a fetch in the background end first.
func (p *publisher) wantFetches(t *testing.T, want int32) {
	t.Helper()
	p.jwt.Keys.mu.Lock()
	fetching := p.jwt.Keys.fetching
	p.jwt.Keys.mu.Unlock()
	if fetching != nil {
		<-fetching
	}
	if got := p.fetches.Load(); got != want {
		t.Fatalf("%d fetches, want %d", got, want)
	}
}

func TestChecksShareOneFetch(t *testing.T) {
	issuer := identitytest.New(t)
	p := publish(t, issuer.JWKS())
	e := bearing(issuer.Sign(claims(nil)))
	wantCaller(t, p.Identifier, bearing("sk-1"), start, "")
	p.wantFetches(t, 0)

	p.stall.Lock()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Identify(cancelled, e, start); !errors.Is(err, ErrUnavailable) {
		t.Errorf("a check that gave up got %v", err)
	}
	var checks sync.WaitGroup
	for range 20 {
		checks.Go(func() { wantCaller(t, p.Identifier, e, start.Add(time.Minute), "ada") })
	}
	p.stall.Unlock()
	checks.Wait()
	p.wantFetches(t, 1)
}

func TestUnknownKeysRefreshAtABoundedRate(t *testing.T) {
	before := identitytest.New(t)
	after := identitytest.New(t)
	old := bearing(before.Sign(claims(nil)))
	rotated := bearing(after.Sign(claims(nil)))
	p := publish(t, before.JWKS())
	wantCaller(t, p.Identifier, old, start, "ada")
	p.jwks.Store(after.JWKS())
	wantError(t, p.Identifier, rotated, start.Add(fetchGap-1), ErrUnauthenticated, "no key")
	p.wantFetches(t, 1)
	wantCaller(t, p.Identifier, rotated, start.Add(fetchGap), "ada")
	wantError(t, p.Identifier, old, start.Add(fetchGap), ErrUnauthenticated, "no key")
	p.wantFetches(t, 2)
}

func TestOldKeysRefreshInTheBackground(t *testing.T) {
	issuer := identitytest.New(t)
	p := publish(t, issuer.JWKS())
	e := bearing(issuer.Sign(claims(nil)))
	wantCaller(t, p.Identifier, e, start, "ada")
	wantCaller(t, p.Identifier, e, start.Add(refreshAge-1), "ada")
	p.wantFetches(t, 1)

	p.jwks.Store(identitytest.New(t).JWKS())
	p.stall.Lock()
	wantCaller(t, p.Identifier, e, start.Add(refreshAge), "ada")
	p.stall.Unlock()
	p.wantFetches(t, 2)
	wantError(t, p.Identifier, e, start.Add(refreshAge), ErrUnauthenticated, "no key")
}

func TestAnOutageIsBridgedForAnHour(t *testing.T) {
	issuer := identitytest.New(t)
	p := publish(t, issuer.JWKS())
	e := bearing(issuer.Sign(claims(nil)))
	wantCaller(t, p.Identifier, e, start, "ada")
	p.jwks.Store("")
	late := start.Add(maxAge - time.Second)
	wantCaller(t, p.Identifier, e, late, "ada")
	p.wantFetches(t, 2)
	wantCaller(t, p.Identifier, e, late, "ada")
	wantError(t, p.Identifier, bearing(identitytest.New(t).Sign(claims(nil))), late, ErrUnavailable, "HTTP 503")
	wantError(t, p.Identifier, e, start.Add(maxAge), ErrUnavailable, "HTTP 503")
	p.wantFetches(t, 2)
	p.jwks.Store(issuer.JWKS())
	wantCaller(t, p.Identifier, e, late.Add(fetchGap), "ada")
}

func TestNoKeysIsNeverAnAllow(t *testing.T) {
	e := bearing(identitytest.New(t).Sign(claims(nil)))
	e.Claims = object{"sub": "bo"}
	for jwks, cause := range map[string]string{"": "HTTP 503", "<html>hunter2": "not a JWKS", `{"keys":[]}`: "no usable key"} {
		p := publish(t, jwks)
		for range 3 {
			wantError(t, p.Identifier, e, start, ErrUnavailable, cause)
		}
		p.wantFetches(t, 1)
	}
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer hangsUp.Close()
	wantError(t, New(trusting(RemoteKeys(hangsUp.URL))), e, start, ErrUnavailable, "cannot be reached")
}
