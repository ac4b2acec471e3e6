package replay_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/recording"
)

// An exchange is a request, and the upstream's answer if it is let through.
type exchange struct {
	request  engine.Request
	response string
}

// recordExchanges is record for requests that have responses.
func recordExchanges(t *testing.T, packText string, exchanges []exchange) []byte {
	t.Helper()
	var lines []byte
	live := engineFor(t, packText, recordingTo(t, &lines))
	for _, x := range exchanges {
		answer := live.Check(t.Context(), &x.request)
		if !answer.Allowed() {
			continue
		}
		response := live.Respond(answer.Exchange)
		head := engine.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, HasBody: true}
		if reading, _ := response.Headers(t.Context(), head); reading == engine.ReadWhole || reading == engine.ReadStream {
			response.Feed(t.Context(), []byte(x.response), true)
		}
	}
	return lines
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

// Blocks that a recording can judge, and blocks that read what it lacks. MODE is filled in.
var (
	judgedBlocks = []string{
		`tool-security: {MODE, rules: [{tools: [sql], pattern: drop}]}`,
		`tool-access: {MODE, tools: {sql: {require: 'args.table != "claims"'}, send: {scopes: [send]}}}`,
		`result-validation: {MODE, schemas: {send: {}}}`,
		`approval: {MODE, tools: {send: {when: 'args.table == "claims"'}}}`,
		`tool-listing: {MODE}`,
	}
	blindBlocks = []string{
		`tool-security: {MODE, blocked_patterns: [drop]}`,
		`tool-access: {MODE, tools: {sql: {require: 'caller.claims.team == "red"'}}}`,
		`tool-budget: {MODE, budgets: {"*": {max_calls: 2, per: 1h}}}`,
		`approval: {MODE, tools: {send: {when: 'caller.claims.team == "red"'}}}`,
		`idempotency: {MODE, tools: {sql: {key: table}}}`,
		`tool-listing: {MODE, pins: {sql: "sha256:` + strings.Repeat("0", 64) + `"}}`,
	}
)

func randomPack(random *rand.Rand, blocks []string) string {
	mode := func() string { return "mode: " + pick(random, "enforce", "enforce", "shadow") }
	text := fmt.Sprintf("policy:\n  tool-validation: {%s, enforce_at: %s, declared_tools: [sql, send, %s], denied_tools: [%s]%s}\n",
		mode(), pick(random, "offer", "proposal"), pick(random, "shell", "'stored:*'", "'builtin:*'", "'mcp__*'"),
		pick(random, "", "shell", "web_search_preview", "write"), pick(random, "", ", schemas: {sql: {required: [table]}}"))
	for _, i := range random.Perm(len(blocks)) {
		name, _, _ := strings.Cut(blocks[i], ":")
		if random.IntN(2) == 0 && !strings.Contains(text, name) {
			text += "  " + strings.Replace(blocks[i], "MODE", mode(), 1) + "\n"
		}
	}
	return text
}

func randomExchange(random *rand.Rand) exchange {
	name := func() string { return pick(random, "sql", "send", "shell") }
	arguments := func() string { return pick(random, `{}`, `{"table":"claims"}`, `{"table":"a"}`, `{"table":"drop"}`) }
	call := func() string { return fmt.Sprintf(`{"name":%q,"arguments":%s}`, name(), arguments()) }
	rpc := func(id int) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`, id, call())
	}
	offered := pick(random, `{"type":"function","name":"`+name()+`"}`, `{"type":"web_search_preview"}`,
		`{"type":"namespace","name":"mcp__files","tools":[{"type":"function","name":"write"}]}`)
	proposed := pick(random, `"name":"`+name()+`"`, `"namespace":"mcp__files","name":"write"`)
	prompt := fmt.Sprintf(`{"input":%q,%s"tools":[%s]}`, pick(random, "hi", "drop"), pick(random, "", `"prompt":{"id":"p"},`), offered)
	turn := fmt.Sprintf(`{"output":[{"type":"function_call",%s,"arguments":%q}]}`, proposed, arguments())

	choices := [][2]string{
		{prompt, turn},
		{prompt, turn},
		{call(), "{}"},
		{"[" + call() + "," + call() + "]", "{}"},
		{rpc(1), `{"jsonrpc":"2.0","id":1,"result":{"content":[],"structuredContent":{}}}`},
		{"[" + rpc(1) + "," + rpc(2) + "]", "[]"},
		{`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"sql"},{"name":"shell"}]}}`},
		{`{"tools":[`, "{}"},
	}
	chosen := choices[random.IntN(len(choices))]
	claims := map[string]any{"sub": "a", "scope": pick(random, "send", "own"), "team": pick(random, "red", "blue")}
	return exchange{request: engine.Request{Path: "/x", Body: []byte(chosen[0]), Claims: claims}, response: chosen[1]}
}

func randomExchanges(random *rand.Rand) []exchange {
	exchanges := make([]exchange, 30)
	for i := range exchanges {
		exchanges[i] = randomExchange(random)
	}
	return exchanges
}

func TestReplayUnderTheSamePackFindsNoChange(t *testing.T) {
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 35))
		packText := randomPack(random, slices.Concat(judgedBlocks, blindBlocks))
		report := replayed(t, packText, recordExchanges(t, packText, randomExchanges(random)))
		if report.Changed > 0 {
			t.Fatalf("seed %d:\n%s\n%s", seed, packText, strings.Join(report.Lines(), "\n"))
		}
	}
}

func TestReplayRefusesWhatTheLiveEngineWould(t *testing.T) {
	const observer = "policy: {tool-validation: {declared_tools: ['*', 'builtin:*', 'stored:*'], enforce_at: proposal}, tool-listing: {}}"
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 36))
		packText := randomPack(random, judgedBlocks)
		exchanges := randomExchanges(random)

		var got, want []string
		for _, change := range replayed(t, packText, recordExchanges(t, observer, exchanges)).Changes {
			got = append(got, slices.Repeat([]string{fmt.Sprint(change.Stage, change.Now)}, change.Count)...)
		}
		for entry, err := range recording.Read("r", bytes.NewReader(recordExchanges(t, packText, exchanges)), nil) {
			if err != nil {
				t.Fatal(err)
			}
			if entry.Outcome.Code != "" && entry.Unreadable != "malformed_body" {
				want = append(want, fmt.Sprint(entry.Stage, entry.Outcome))
			}
		}
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d:\n%s\nreplay: %q\n  live: %q", seed, packText, got, want)
		}
	}
}

func TestBothFormatsReplayFromOneFile(t *testing.T) {
	const packText = `policy:
  tool-validation: {declared_tools: [get_weather, "stored:prompt", "builtin:*"], denied_tools: [web_search_preview]}
  tool-listing: {}`
	var lines []byte
	for _, name := range []string{"v1", "v2", "v1"} {
		fixture, err := os.ReadFile("../../recording/testdata/" + name + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fixture...)
	}
	report := replayed(t, "pack: {mode: shadow}\n"+packText, lines)
	if report.Decisions != bytes.Count(lines, []byte("\n")) || report.Changed > 0 || len(report.Open) > 0 {
		t.Error(strings.Join(report.Lines(), "\n"))
	}
}
