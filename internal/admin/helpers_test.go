package admin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	adminToken = "the-operators-own-token"
	testPack   = `
pack: {name: office, version: "1"}
identity:
  jwt: {issuer: https://id.example.org, audience: office, jwks: keys.json}
policy:
  tool-validation:
    declared_tools: [send, pay, ship]
    schemas:
      ship: {type: object, properties: {to: {type: string}}}
  argument-validation: {}
  approval:
    tools:
      send: {}
      pay: {approvers: finance}
  idempotency:
    tools:
      ship: {keep: 1h}
  result-validation:
    schemas:
      ship: {type: object, required: [parcel]}
`
)

// A fixture is the handler over a real engine.
type fixture struct {
	*testing.T
	config Config
	engine *engine.Engine
	issuer *identitytest.Issuer
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	return fixtureOf(t, testPack, "")
}

func fixtureOf(t *testing.T, packText, store string) fixture {
	t.Helper()
	f := fixture{T: t, issuer: identitytest.New(t)}
	f.config = Config{Token: adminToken, URL: &url.URL{Scheme: "http", Host: "example.com"}}
	dir := t.TempDir()
	f.check(os.WriteFile(filepath.Join(dir, "keys.json"), []byte(f.issuer.JWKS()), 0o600))
	f.check(os.WriteFile(filepath.Join(dir, "pack.yaml"), []byte(packText), 0o600))
	packs, err := pack.Load(filepath.Join(dir, "pack.yaml"))
	f.check(err)
	f.engine, err = engine.New(packs, engine.Options{Store: store})
	f.check(err)
	t.Cleanup(func() { f.check(f.engine.Close()) })
	return f
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) jwt(subject, scope string) string {
	return f.issuer.Sign(map[string]any{
		"iss": "https://id.example.org", "aud": "office", "sub": subject, "scope": scope, "exp": time.Now().Add(time.Hour).Unix(),
	})
}

func fromAgent(body string) *engine.Request {
	return &engine.Request{Path: "/v1/calls", Transport: engine.Transport{Dispatch: true}, Caller: &tool.Caller{ID: "agent"}, Body: []byte(body)}
}

func (f fixture) call(tool, arguments string) decision.Decision {
	return f.engine.Check(f.Context(), fromAgent(fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))).Decision
}

// ship makes a call that needs no approval, reports its end and returns its id.
func (f fixture) ship(to, report string) string {
	id := f.call("ship", fmt.Sprintf(`{"to":%q}`, to)).ID
	f.engine.Report(f.Context(), id, fromAgent(report))
	return id
}

type response struct {
	*httptest.ResponseRecorder
	t *testing.T
}

// send has a new handler answer, as another replica would. headers are names and values in turn.
func (f fixture) send(line, body string, headers ...string) response {
	method, path, _ := strings.Cut(line, " ")
	request := httptest.NewRequest(method, path, strings.NewReader(body))
	recorder := httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded") // as curl -d and a form do
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	NewHandler(f.engine, f.config).ServeHTTP(recorder, request)
	return response{recorder, f.T}
}

func (f fixture) api(token, line, body string) response {
	return f.send(line, body, "Authorization", "Bearer "+token)
}

// signIn returns the value of a Cookie header.
func (f fixture) signIn(token string) string {
	f.Helper()
	set := f.send("POST /signin", "token="+token).is(http.StatusSeeOther).Header().Get("Set-Cookie")
	cookie, _, _ := strings.Cut(set, ";")
	return cookie
}

func (r response) is(status int, parts ...string) response {
	r.t.Helper()
	if r.Code != status {
		r.t.Fatalf("status %d, want %d: %.2000s", r.Code, status, r.Body)
	}
	for _, part := range parts {
		if !strings.Contains(r.Body.String(), part) {
			r.t.Errorf("no %.200q in %.4000s", part, r.Body)
		}
	}
	return r
}

func (r response) lacks(part string) {
	r.t.Helper()
	if strings.Contains(r.Body.String(), part) {
		r.t.Errorf("%q is in %.4000s", part, r.Body)
	}
}

func decoded[T any](r response) (value T) {
	r.t.Helper()
	if err := json.Unmarshal(r.Body.Bytes(), &value); err != nil {
		r.t.Fatalf("%v in %s", err, r.Body)
	}
	return value
}
