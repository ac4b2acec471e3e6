package soak_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: maxVisits, IdleConnTimeout: 5 * time.Second}}

// An answer has as much of the body as arrived.
type answer struct {
	status int
	header http.Header
	body   string
	err    error
	way    string
}

func exchange(ctx context.Context, method, url string, header http.Header, body string) answer {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return answer{err: err}
	}
	request.Header = header.Clone()
	request.Host = "localhost" // A key belongs to a host, whichever way it comes.
	response, err := client.Do(request)
	if err != nil {
		return answer{err: err}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return answer{status: response.StatusCode, header: response.Header, body: string(text), err: err}
}

// code is toolgate's, or its verdict if it gave none.
func (a answer) code() string {
	return cmp.Or(a.header.Get("X-Toolgate-Code"), a.header.Get("X-Toolgate-Verdict"))
}

// isOutage tells what a fault may cause from a refusal by a rule.
func (a answer) isOutage() bool {
	return a.err != nil || (a.code() == "" && a.status >= 500) || (a.code() == "allow" && a.status >= 500) ||
		(a.way == stdioWay && a.code() == "response_unavailable") || // its server has ended
		slices.Contains([]string{"semantic_error", "store_unavailable", "identity_unavailable"}, a.code())
}

func (a answer) String() string {
	return fmt.Sprintf("%s: %d %s, effect %q, error %v: %.200q", a.way, a.status, a.code(), a.header.Get("X-Toolgate-Effect"), a.err, a.body)
}

type request struct {
	path, body string
	header     http.Header
	reach      reach
}

func (r request) with(name, value string) request {
	r.header = r.header.Clone()
	r.header.Set(name, value)
	return r
}

func (s *soak) token(issuer harness.Issuer, claims harness.Claims) string {
	return "Bearer " + issuer.Token(s.t, claims)
}

// expiry is fixed so that a caller keeps one token. New ones would fill
// toolgate's cache of tokens for many minutes, which looks like a leak.
var expiry = time.Now().AddDate(1, 0, 0).Unix()

func (v visit) newRequest(caller, path, body string) request {
	token := v.token(v.issuer, harness.Claims{"sub": caller, "scope": "pay", "exp": expiry})
	return request{path, body, http.Header{"Content-Type": {"application/json"}, "Authorization": {token}}, v.reach}
}

// A visit is one client's business, of one or several requests.
type visit struct {
	*soak
	*rand.Rand
	number uint64
	kind   string
	reach  reach
}

func (v visit) caller() string { return fmt.Sprint("agent-", v.number%32) }

func (v visit) send(r request) answer { return v.post(v.t.Context(), r) }

// succeeded counts a visit that showed what its kind is for.
func (v visit) succeeded() { v.count(trafficEvent(v.kind)) }

// ordinary sends a request that only a fault may keep from being served.
func (v visit) ordinary(r request, served func(answer) bool) (answer, bool) {
	spell := v.weather.spell.Load()
	began := time.Now()
	a := v.send(r)
	if time.Since(began) > shortFault/2 {
		v.weather.felt.Store(true)
	}
	if a.err == nil && served(a) {
		v.weather.streak.Add(1)
		return a, true
	}
	v.weather.streak.Store(0)
	v.weather.felt.Store(true)
	if calm := spell%2 == 0 && spell == v.weather.spell.Load(); calm || !a.isOutage() {
		v.fail(wrongRefusal, "%s %d, calm %t: %v", v.kind, v.number, calm, a)
	}
	v.count("ordinary requests that were not served")
	return a, false
}

// forbidden sends a request that must not pass, whatever is down.
func (v visit) forbidden(r request, code string) {
	a := v.send(r.with(forbiddenHeader, v.kind))
	if a.header.Get(reachedHeader) != "" || a.code() == "allow" || a.code() == "replay" {
		v.fail(wrongAllow, "%s: the client got %d %s", v.kind, a.status, a.code())
	}
	if a.code() == code {
		v.succeeded()
	}
}

const hungUp = "requests that their client gave up"

// abandon hangs up at some point within the given time.
func (v visit) abandon(r request, within time.Duration) {
	ctx, hangUp := context.WithTimeout(v.t.Context(), time.Duration(v.Int64N(int64(within))))
	defer hangUp()
	if v.post(ctx, r).err != nil && ctx.Err() != nil {
		v.count(hungUp)
		v.succeeded()
	}
}
