package e2e_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const (
	reloadFailed = "the reload failed"
	schemaPack   = "policy:\n  tool-validation: {declared_tools: [pay], schemas: {pay: {$ref: pay.json}}}\n  argument-validation: {}\n"
)

// A reloading is toolgate that looks at its files often, asked through the dispatch API.
type reloading struct {
	*harness.Toolgate
	t     *testing.T
	dir   string
	token string
}

func startReloading(t *testing.T, dir string, flags ...string) *reloading {
	t.Helper()
	flags = append([]string{"--http", "127.0.0.1:0", "--reload-interval", "20ms"}, flags...)
	return &reloading{Toolgate: harness.StartToolgate(t, harness.Serve{Pack: dir, Flags: flags}), t: t, dir: dir}
}

func declaring(tool string) string {
	return "policy: {tool-validation: {declared_tools: [" + tool + "]}}\n"
}

func (r *reloading) put(name, text string) { harness.Replace(r.t, filepath.Join(r.dir, name), text) }

func (r *reloading) send(sent request) string {
	return harness.Client{Address: r.Address("http")}.Send(r.t, sent).Body
}

func (r *reloading) call(tool string) string {
	sent := request{Path: "/v1/calls", Body: fmt.Sprintf(`{"name":%q,"arguments":{"a":1}}`, tool)}
	if r.token != "" {
		sent.Header = http.Header{"Authorization": {"Bearer " + r.token}}
	}
	return r.send(sent)
}

func (r *reloading) answers(tool, mention string) {
	r.t.Helper()
	harness.WantMentions(r.t, r.call(tool), `"`+mention+`"`)
}

func (r *reloading) comesTo(tool, mention string) {
	r.t.Helper()
	r.Await(mention+" for "+tool, func() bool { return strings.Contains(r.call(tool), `"`+mention+`"`) })
}

func (r *reloading) counts(reloads, failures, stale int) {
	r.t.Helper()
	harness.WantMentions(r.t, r.send(request{Method: http.MethodGet, Path: "/metrics"}),
		fmt.Sprintf("\ntoolgate_reloads_total %d\n", reloads), fmt.Sprintf("\ntoolgate_reload_failures_total %d\n", failures),
		fmt.Sprintf("\ntoolgate_packs_stale %d\n", stale))
}

func wantNoErrors(t *testing.T, failures ...error) {
	t.Helper()
	if err := errors.Join(failures...); err != nil {
		t.Fatal(err)
	}
}

func TestReloadKeepsTheLastGoodPack(t *testing.T) {
	t.Parallel()
	r := startReloading(t, harness.WriteFiles(t, map[string]string{"pack.yaml": declaring("old")}))
	broken := []struct{ pack, says string }{
		{"policy:\n  tool-validation: {declared_tool: [new]}\n", "pack.yaml:2:21: "},
		{declaring("new")[:44], "not valid YAML"},
		{"policy:\n  approval:\n    tools: {new: {}}\n    webhook: {endpoint: 'http://127.0.0.1:1', secret_key_ref: {env: TOOLGATE_UNSET}}\n", "TOOLGATE_UNSET"},
		{schemaPack, "pay.json"},
	}
	for i, b := range broken {
		r.put("pack.yaml", b.pack)
		r.Says(b.says, 1)
		r.answers("old", "allow")
		r.counts(0, i+1, 1)
	}
	r.put("pay.json", `{"required": ["a"]}`)
	r.comesTo("pay", "allow")
	r.put("pay.json", `{"required": ["b"]}`)
	r.Says("toolgate: reloaded", 2)
	r.answers("pay", "block")
	r.counts(2, len(broken), 0)

	r.put("second.yaml", "policy: 1")
	r.Says(reloadFailed, len(broken)+1)
	wantNoErrors(t, os.Remove(filepath.Join(r.dir, "second.yaml")))
	r.Says("toolgate: reloaded", 3)
	r.counts(3, len(broken)+1, 0)
}

func TestReloadFollowsAConfigMap(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	swap := func(required string) {
		version := harness.WriteFiles(t, map[string]string{"pack.yaml": schemaPack, "pay.json": `{"required": ["` + required + `"]}`})
		wantNoErrors(t, os.Symlink(version, dir+"/..data_tmp"), os.Rename(dir+"/..data_tmp", dir+"/..data"))
	}
	swap("a")
	wantNoErrors(t, os.Symlink("..data/pack.yaml", dir+"/pack.yaml"), os.Symlink("..data/pay.json", dir+"/pay.json"))
	r := startReloading(t, dir)
	r.answers("pay", "allow")
	swap("b")
	r.comesTo("pay", "block")
	swap("a")
	r.comesTo("pay", "allow")
}

func TestReloadNeedsNoKeyServerAndFollowsAKeyFile(t *testing.T) {
	t.Parallel()
	const identity = "identity: {required: true, jwt: {issuer: 'https://id.example.org', audience: briefings, jwks: %q}}\n"
	issuer := harness.NewIssuer(t)
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, issuer.JWKS) }))
	defer keys.Close()
	r := startReloading(t, harness.WriteFiles(t, map[string]string{"pack.yaml": fmt.Sprintf(identity, keys.URL) + declaring("old")}))
	r.token = issuer.Token(t, harness.Claims{"sub": "agent"})
	r.answers("old", "allow")
	keys.Close()
	r.put("pack.yaml", fmt.Sprintf(identity, keys.URL)+declaring("new"))
	r.Says("toolgate: reloaded", 1)
	r.answers("new", "allow")

	r.put("pack.yaml", fmt.Sprintf(identity, keys.URL+"/other")+declaring("new"))
	r.comesTo("new", "identity_unavailable")
	r.put("keys.jwks", issuer.JWKS)
	r.put("pack.yaml", fmt.Sprintf(identity, "keys.jwks")+declaring("new"))
	r.comesTo("new", "allow")
	r.put("keys.jwks", harness.NewIssuer(t).JWKS)
	r.comesTo("new", "unauthenticated")
}

func TestReloadOnSIGHUPAlsoReopensTheLog(t *testing.T) {
	t.Parallel()
	log := filepath.Join(t.TempDir(), "decisions.log")
	r := startReloading(t, harness.WriteFiles(t, map[string]string{"pack.yaml": declaring("old")}), "--reload-interval", "0", "--decision-log", log)
	r.put("pack.yaml", declaring("new"))
	r.answers("old", "allow")
	r.Await("a line in the log", func() bool { return harness.ReadFile(t, log) != "" })
	wantNoErrors(t, os.Rename(log, log+".1"))
	r.HangUp()
	r.Says("toolgate: reloaded", 1)
	r.answers("old", "undeclared_tool")
	r.Stop()
	if before, after := harness.ReadFile(t, log+".1"), harness.ReadFile(t, log); strings.Count(before, "\n") != 1 || !strings.Contains(after, "undeclared_tool") {
		t.Errorf("the old log has %q, and the new %q", before, after)
	}
}
