package replay_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/authoring/replay"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/recording"
)

func engineFor(t testing.TB, loaded string, options engine.Options) *engine.Engine {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pack.yaml")
	if err := os.WriteFile(path, []byte(loaded), 0o600); err != nil {
		t.Fatal(err)
	}
	packs, err := pack.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	gate, err := engine.New(packs, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = gate.Close() })
	return gate
}

// recordingTo has an engine append its recording to lines.
func recordingTo(t testing.TB, lines *[]byte) engine.Options {
	return engine.Options{Offline: true, AuditEntries: true, Audit: func(event *audit.Event) {
		if event.Entry == nil {
			return
		}
		line, err := event.Entry.Line()
		if err != nil {
			t.Error(err)
		}
		*lines = append(*lines, line...)
	}}
}

func record(t testing.TB, loaded string, requests ...engine.Request) []byte {
	t.Helper()
	var lines []byte
	gate := engineFor(t, loaded, recordingTo(t, &lines))
	for _, request := range requests {
		gate.Check(t.Context(), &request)
	}
	return lines
}

func replayed(t *testing.T, loaded string, lines []byte) *replay.Report {
	t.Helper()
	run := replay.New(engineFor(t, loaded, engine.Options{}))
	for entry, err := range recording.Read("r", bytes.NewReader(lines), func(warning string) { t.Error(warning) }) {
		if err == nil {
			err = run.Add(t.Context(), entry)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return run.Report()
}

func from(body string) engine.Request {
	return engine.Request{Path: "/x", Body: []byte(body), Claims: map[string]any{"sub": "a", "scope": "own", "team": "red"}}
}

func TestWhatChangesAndWhatCannotBeKnown(t *testing.T) {
	var asked atomic.Int32
	judge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Add(1)
		fmt.Fprint(w, `{"valid":false}`)
	}))
	defer judge.Close()
	const (
		open     = "policy: {tool-validation: {allow_undeclared: true}}"
		closed   = "policy: {tool-validation: {}}"
		shadow   = "pack: {mode: shadow}\n"
		patterns = "policy: {tool-security: {blocked_patterns: [word]}}"
		budget   = "policy: {tool-budget: {budgets: {t: {max_calls: 1, per: 1h}}}}"
		approval = "policy: {approval: {tools: {t: {}}}}"
		red      = `policy: {tool-access: {tools: {t: {require: 'caller.claims.team == "red"'}}}}`
		blue     = `policy: {tool-access: {tools: {t: {require: 'caller.claims.team == "blue"'}}}}`
		redWaits = `policy: {approval: {tools: {t: {when: 'caller.claims.team == "red"'}}}}`
		scoped   = "policy: {tool-access: {tools: {t: {scopes: [own, granted]}}}}"
		remote   = `policy: {tool-validation: {declared_tools: ["mcp:https://h/?k=1"]}}`
	)
	validator := "policy: {tool-validation: {declared_tools: [t], semantic_validation: {enabled: true, endpoint: " + judge.URL + "}}}"
	call := from(`{"name":"t","arguments":{"q":"word"}}`)
	offer := from(`{"input":"word","tools":[{"name":"t"}]}`)
	shell := func(where string) engine.Request {
		return from(`{"tools":[{"type":"shell","environment":{"type":"` + where + `"}}]}`)
	}
	const atProposal = "policy: {tool-validation: {enforce_at: proposal}}"
	for name, c := range map[string]struct {
		old, new string
		request  engine.Request // it is sent twice
		want     string
	}{
		"tightened":              {open, closed, call, "2 block undeclared_tool"},
		"no name":                {open, open, from(`{"tools":[{}]}`), ""},
		"loosened":               {closed, open, call, "2 allow "},
		"now enforced":           {shadow + closed, closed, offer, "2 block undeclared_tool"},
		"tightened in shadow":    {shadow + open, shadow + closed, offer, "2 allow undeclared_toolmap[responses:2]"},
		"pattern in arguments":   {open, patterns, call, "2 block blocked_pattern"},
		"pattern in a prompt":    {patterns, patterns, offer, "map[prompts:2]"},
		"pattern now in shadow":  {patterns, shadow + patterns, offer, "2 allow map[responses:2]"},
		"validator":              {validator, validator, offer, "map[validator:2]"},
		"validator in shadow":    {shadow + validator, validator, offer, "map[validator:2]"},
		"validator removed":      {validator, open, offer, "2 allow "},
		"budget":                 {budget, budget, call, "map[state:1]"},
		"budget in shadow":       {shadow + budget, budget, call, "map[state:1]"},
		"budget removed":         {budget, open, call, "1 allow "},
		"approval":               {approval, approval, call, ""},
		"approval now enforced":  {shadow + approval, approval, call, "2 pending approval_required"},
		"claims that passed":     {red, red, call, ""},
		"claims that failed":     {blue, blue, call, "map[claims:2]"},
		"approval by claims":     {redWaits, redWaits, call, "map[claims:2]"},
		"grant removed":          {"identity: {grants: {a: [granted]}}\n" + scoped, scoped, call, "2 block missing_scope"},
		"grant added":            {scoped, "identity: {grants: {a: [granted]}}\n" + scoped, call, "2 allow "},
		"match narrowed":         {open, "match: {paths: [/y]}\n" + open, call, "2 block no_pack"},
		"route now read":         {"routes: [{path: /x, api: none}]\n" + closed, closed, call, "map[bodies:2]"},
		"route now unread":       {closed, "routes: [{path: /x, api: none}]\n" + closed, call, "2 allow "},
		"query in a server name": {remote, remote, from(`{"mcp_servers":[{"url":"https://h/?k=1"}]}`), "map[addresses:2]"},
		"local shell waits":      {open, atProposal, shell("local"), "map[responses:2]"},
		"hosted shell cannot":    {open, atProposal, shell("container_auto"), "2 block undeclared_tool"},
		"issuer added": {
			open, "identity: {required: true, jwt: {issuer: i, audience: a, jwks: " + judge.URL + "}}\n" + open,
			engine.Request{Body: call.Body}, "map[tokens:2]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			lines := record(t, c.old, c.request, c.request)
			asked.Store(0)
			report := replayed(t, c.new, lines)
			got := ""
			for _, change := range report.Changes {
				got += fmt.Sprint(change.Count, " ", change.Now.Verdict, " ", change.Now.Code)
			}
			if len(report.Open) > 0 {
				got += fmt.Sprint(report.Open)
			}
			if got != c.want || asked.Load() > 0 {
				t.Errorf("got %q after %d calls out, want %q and none", got, asked.Load(), c.want)
			}
		})
	}
}

func TestNamesTheRulesThatItCannotJudge(t *testing.T) {
	got := map[string]recording.Gap{}
	for _, rule := range replayed(t, `policy:
  tool-validation: {declared_tools: [t], semantic_validation: {enabled: true, endpoint: "http://127.0.0.1:1"}}
  tool-security: {blocked_patterns: [word]}
  tool-access: {tools: {t: {require: has(caller.claims.team)}}}
  idempotency: {tools: {t: {key: k}}}
  result-validation: {schemas: {t: {}}}`, nil).Blind {
		got[rule.Rule] = rule.Needs
	}
	want := map[string]recording.Gap{"pack.yaml:2": "validator", "pack.yaml:3": "prompts", "pack.yaml:4": "claims", "pack.yaml:5": "state", "pack.yaml:6": "results"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGroupsAreBounded(t *testing.T) {
	var requests []engine.Request
	for i := range 1500 {
		requests = append(requests, from(fmt.Sprintf(`{"name":"t%d","arguments":{}}`, i)))
	}
	report := replayed(t, "policy: {tool-validation: {}}", record(t, "policy: {tool-validation: {allow_undeclared: true}}", requests...))
	if len(report.Changes) != 1001 || report.Changes[0].Count != 500 || !strings.HasPrefix(report.Lines()[0], "1500 of 1500 ") {
		t.Errorf("got %d groups, and %q", len(report.Changes), report.Lines()[:3])
	}
}

// BenchmarkMemory reports what stays alive after recordings of two lengths,
// in which every request has an id and a tool of its own, and awaits its response.
func BenchmarkMemory(b *testing.B) {
	line := string(record(b, "policy: {tool-validation: {enforce_at: proposal}}", from(`{"tools":[{"name":"NAME"}]}`)))
	gate := engineFor(b, "policy: {tool-validation: {}}", engine.Options{})
	for _, lines := range []int{20_000, 100_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			var memory runtime.MemStats
			for b.Loop() {
				run := replay.New(gate)
				for i := range lines {
					own := strings.NewReplacer("NAME", fmt.Sprint("t", i), `"decision_id":"`, fmt.Sprint(`"decision_id":"`, i)).Replace(line)
					for entry, err := range recording.Read("r", strings.NewReader(own), nil) {
						if err != nil || run.Add(b.Context(), entry) != nil {
							b.Fatal(own, err)
						}
					}
				}
				runtime.GC()
				runtime.ReadMemStats(&memory)
				runtime.KeepAlive(run)
			}
			b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "live-MiB")
		})
	}
}
