package admin

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// waysIn make a request with a secret, in each way that shows whether it is the admin token.
var waysIn = map[string]func(secret string) *http.Request{
	"API": func(secret string) *http.Request {
		r := httptest.NewRequest(http.MethodGet, "/api/approvals?limit=0", nil) // a 400 needs no store
		r.Header.Set("Authorization", "Bearer "+secret)
		return r
	},
	"sign-in": func(secret string) *http.Request {
		r := httptest.NewRequest(http.MethodPost, "/signin", strings.NewReader("token="+secret))
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		return r
	},
	"cookie": func(secret string) *http.Request {
		signer := handler{Config: Config{Token: secret}}
		r := httptest.NewRequest(http.MethodGet, "/decisions", nil)
		r.Header.Set("Cookie", cookieName+"="+signer.pass(time.Now().Unix()+3600))
		return r
	},
}

// try returns the status of an answer, and how long it took on the fake clock.
func try(h http.Handler, r *http.Request) (int, time.Duration) {
	start := time.Now()
	recorder := httptest.NewRecorder()
	h.ServeHTTP(recorder, r)
	return recorder.Code, time.Since(start)
}

func isSignedIn(status int) bool {
	return status != http.StatusUnauthorized && status != http.StatusTooManyRequests
}

// guess has clients send wrong tokens at once until stop is called, which returns how many were answered.
func guess(h http.Handler, clients int, request func(string) *http.Request) (stop func() int) {
	ctx, cancel := context.WithCancel(context.Background())
	var answered atomic.Int64
	var guessing sync.WaitGroup
	for client := range clients {
		guessing.Go(func() {
			for ctx.Err() == nil {
				r := request("wrong").WithContext(ctx)
				r.RemoteAddr = fmt.Sprintf("192.0.2.1:%d", 1000+client)
				r.Header.Set("X-Forwarded-For", fmt.Sprint("198.51.100.", client))
				if status, _ := try(h, r); status == http.StatusUnauthorized {
					answered.Add(1)
				}
			}
		})
	}
	return func() int {
		cancel()
		guessing.Wait()
		return int(answered.Load())
	}
}

func TestGuessesAreSlowedAndTheRightTokenStillGetsIn(t *testing.T) {
	f := newFixture(t)
	for name, request := range waysIn {
		synctest.Test(t, func(t *testing.T) {
			h := NewHandler(f.engine, f.config)
			start := time.Now()
			stop := guess(h, 50, request)
			time.Sleep(time.Minute)
			status, took := try(h, request(adminToken))
			if !isSignedIn(status) || took == 0 {
				t.Errorf("%s: among the guesses, the right token got %d after %v", name, status, took)
			}
			allowed := freeFailures + int(time.Since(start)/failureCost)
			if answered := stop(); answered > allowed {
				t.Errorf("%s: %d guesses were answered, want at most %d", name, answered, allowed)
			}
			time.Sleep(failureCost)
			for range 100 {
				if status, took := try(h, request(adminToken)); !isSignedIn(status) || took > 0 {
					t.Fatalf("%s: after the guesses, the right token got %d after %v", name, status, took)
				}
			}
		})
	}
}

func TestAFloodOfGuessesHoldsUpNobodyElse(t *testing.T) {
	f := newFixture(t)
	synctest.Test(t, func(t *testing.T) {
		h := NewHandler(f.engine, f.config)
		stop := guess(h, 500, waysIn["API"])
		defer stop()
		time.Sleep(time.Second)
		if status, took := try(h, waysIn["API"](f.jwt("ann", "toolgate:approve"))); !isSignedIn(status) || took > 0 {
			t.Errorf("an approver at the same address got %d after %v", status, took)
		}
		unhindered := 0
		for i := range 20 {
			r := waysIn["API"](adminToken)
			r.RemoteAddr = fmt.Sprintf("203.0.113.%d:1000", i)
			if status, took := try(h, r); isSignedIn(status) && took == 0 {
				unhindered++
			}
		}
		if unhindered < 17 { // one address in a thousand shares the guesser's lane
			t.Errorf("only %d of 20 other addresses got in at once", unhindered)
		}
	})
}

func TestAnAttemptWhoseTurnDoesNotComeIsToldSo(t *testing.T) {
	f := newFixture(t)
	synctest.Test(t, func(t *testing.T) {
		h := NewHandler(f.engine, f.config)
		stop := guess(h, 500, waysIn["API"])
		defer stop()
		synctest.Wait()
		if status, took := try(h, waysIn["API"]("wrong")); status != http.StatusTooManyRequests || took != maxTurnWait {
			t.Errorf("got %d after %v", status, took)
		}
	})
}

func TestOneClientHasManyAddresses(t *testing.T) {
	for _, same := range [][2]string{
		{"192.0.2.1:1", "[::ffff:192.0.2.1]:2"},
		{"[2001:db8::1]:1", "[2001:db8::ffff:2]:1"},
		{"@", ""},
	} {
		first := clientOf(&http.Request{RemoteAddr: same[0]})
		second := clientOf(&http.Request{RemoteAddr: same[1]})
		if first != second {
			t.Errorf("%q are two clients: %s and %s", same, first, second)
		}
	}
}
