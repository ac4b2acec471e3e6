package soak_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	adminToken = "the-admin-token-of-the-soak"
	budget     = 5
	pack       = `
pack: {name: soak, version: "1.0.0"}
identity:
  required: true
  jwt: {issuer: "https://id.example.org", audience: briefings, jwks: "http://%s/keys"}
policy:
  tool-validation:
    declared_tools: [sql, pay, refund, text, read]
    remove_from_offer: true
    semantic_validation: {enabled: true, endpoint: "http://%s/judge"}
  tool-security:
    rules: [{tools: [sql], pattern: 'DROP TABLE'}]
  tool-access:
    tools:
      pay: {scopes: [pay]}
  tool-budget:
    budgets:
      text: {max_calls: %d, per: 720h}
  approval:
    tools:
      refund: {expires: 720h}
  idempotency:
    tools:
      pay: {key: key, deadline: 30s, keep: 720h}
  result-validation:
    schemas:
      pay: {type: object, required: [receipt]}
  redaction: {}
`
	stdioPack = `
policy:
  tool-validation: {declared_tools: [pay, read]}
  idempotency: {tools: {pay: {key: key, deadline: 30s, keep: 720h}}}
  redaction: {}
`
)

// A part is a process that can be started again at the same address.
type part struct {
	name  string
	start func() *harness.Process
	lives []*harness.Process
}

func startPart(name string, start func() *harness.Process) *part {
	p := &part{name: name, start: start}
	p.revive()
	return p
}

func (p *part) revive()                   { p.lives = append(p.lives, p.start()) }
func (p *part) process() *harness.Process { return p.lives[len(p.lives)-1] }

type replica struct {
	*part
	grpc, metrics, admin, proxy string
}

// A rig is all that runs. The steady replica is only ever stalled, so that it
// lives long enough to show a leak.
type rig struct {
	steady, mortal  replica
	validator, keys *part
	store           store
	stdio           [2]*stdioGate
	stdioState      string // the folder of the store that those two share
	upstream        *httptest.Server
	ways            map[reach][]way
	issuer, forger  harness.Issuer
}

func startRig(t *testing.T, store store, handler http.Handler) *rig {
	r := &rig{store: store, stdioState: t.TempDir(), issuer: harness.NewIssuer(t), forger: harness.NewIssuer(t)}
	r.upstream = httptest.NewServer(handler) // harness.Upstream would keep every body.
	t.Cleanup(r.upstream.Close)
	validator := harness.ReservedAddress(t)
	keys := harness.ReservedAddress(t)
	r.validator = startPart("the validator", func() *harness.Process { return startStandIn(t, validator, "") })
	r.keys = startPart("the key server", func() *harness.Process { return startStandIn(t, keys, r.issuer.JWKS) })
	packFile := harness.WritePack(t, fmt.Sprintf(pack, keys, validator, budget))
	r.steady = startReplica(t, "the steady replica", packFile, store.url, r.upstream.URL)
	r.mortal = startReplica(t, "a replica", packFile, store.url, r.upstream.URL)
	stdioPackFile := harness.WritePack(t, stdioPack)
	for i := range r.stdio {
		r.stdio[i] = startStdioGate(t, stdioPackFile, r.stdioState, r.upstream.URL)
	}
	r.startWays(t)
	return r
}

func startReplica(t *testing.T, name, packFile, store, upstream string) replica {
	r := replica{grpc: harness.ReservedAddress(t), metrics: harness.ReservedAddress(t), admin: harness.ReservedAddress(t), proxy: harness.ReservedAddress(t)}
	r.part = startPart(name, func() *harness.Process {
		return harness.StartToolgate(t, harness.Serve{
			Pack: packFile, GRPC: r.grpc, Env: []string{"TOOLGATE_ADMIN_TOKEN=" + adminToken},
			Flags: []string{"--store", store, "--http", r.metrics, "--admin", r.admin, "--listen", r.proxy, "--upstream", upstream},
		}).Process
	})
	return r
}

func (s *soak) judgeLogs() {
	for _, life := range slices.Concat(s.steady.lives, s.mortal.lives, s.stdio[0].lives, s.stdio[1].lives) {
		s.wantNoSecret("a log", life.Stdout()+life.Stderr())
		for line := range strings.Lines(life.Stderr()) {
			if strings.Contains(line, "DATA RACE") || strings.Contains(line, "panic") || strings.Contains(line, "fatal error") {
				s.fail(crash, "%s", line)
			}
		}
	}
}

// The validator and the key server are this program again, so that they can be signalled.
const standInAddress, standInKeys = "SOAK_LISTEN", "SOAK_JWKS"

func startStandIn(t *testing.T, address, jwks string) *harness.Process {
	process := harness.Command{Args: os.Args[:1], Env: []string{standInAddress + "=" + address, standInKeys + "=" + jwks}}.Start(t)
	process.Await("a listener on "+address, func() bool {
		return exchange(t.Context(), http.MethodGet, "http://"+address+"/keys", nil, "").err == nil
	})
	return process
}

func serveStandIn(address string) error {
	routes := http.NewServeMux()
	routes.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, os.Getenv(standInKeys)) })
	routes.HandleFunc("/judge", func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		fmt.Fprintf(w, `{"valid":%t}`, err == nil && !strings.Contains(string(body), harmful))
	})
	return (&http.Server{Addr: address, Handler: routes, ReadHeaderTimeout: time.Minute}).ListenAndServe()
}
