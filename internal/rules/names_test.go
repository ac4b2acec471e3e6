package rules

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// chainOf compiles what would stand under a pack's "policy" key.
func chainOf(t *testing.T, blocks string) *Chain {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pack.yaml")
	if err := os.WriteFile(path, []byte(blocks), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := packfile.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	var settings Settings
	packfile.Decode(file, file.Root, "policy", &settings.Blocks)
	chain := (&Loader{File: file}).Load(&settings)
	if len(file.Problems) > 0 {
		t.Fatal(file.Problems)
	}
	return chain
}

func TestOtherNamesRestrictAndNeverPermit(t *testing.T) {
	const open = "tool-validation: {allow_undeclared: true, "
	in := tool.Input{Stage: decision.StageCall, Caller: tool.Caller{ID: "ann"}}
	in.Calls = []tool.Call{{Name: "mcp__files__write", OtherNames: []string{"write"}, JSON: `{"a":"x"}`, Arguments: object{"a": "x"}}}
	for blocks, want := range map[string]decision.Code{
		open + "denied_tools: [write]}":                                             decision.DeniedTool,
		open + "schemas: {write: {required: [b]}}}":                                 decision.InvalidArguments,
		"tool-security: {rules: [{tools: [write, '*write'], pattern: x}]}":          decision.BlockedPattern,
		"tool-access: {tools: {write: {scopes: [a]}}}":                              decision.MissingScope,
		"tool-access: {tools: {'*write': {require: 'false'}}}":                      decision.ConditionFailed,
		"approval: {mode: shadow, tools: {write: {}}}":                              decision.ApprovalRequired,
		"idempotency: {tools: {write: {key: k}}}":                                   decision.MissingIdempotencyKey,
		"tool-validation: {declared_tools: [write]}":                                decision.UndeclaredTool,
		open + "schemas: {write: {}}}\nargument-validation: {require_schema: true}": decision.MissingSchema,
	} {
		outcome, err := chainOf(t, blocks).Run(t.Context(), &in)
		if err != nil || len(outcome.Findings) != 1 || outcome.Findings[0].Code != want {
			t.Errorf("%s: got %+v, %v; want one %s", blocks, outcome.Findings, err, want)
		}
	}
	outcome, _ := chainOf(t, "tool-budget: {budgets: {'*write': {max_calls: 1, per: 1h}}}").Run(t.Context(), &in)
	if len(outcome.Needs.Budgets) != 1 {
		t.Errorf("a budget that matches two names counts %d times", len(outcome.Needs.Budgets))
	}
}

func TestAToolIsNotHiddenBehindAnEarlierOneOfItsName(t *testing.T) {
	in := tool.Input{Stage: decision.StageOffer}
	in.Tools = []tool.Tool{{Name: "get"}, {Name: "get", OtherNames: []string{"crm.get"}}}
	outcome, _ := chainOf(t, "tool-validation: {allow_undeclared: true, denied_tools: [crm.get]}").Run(t.Context(), &in)
	if tool.Deciding(outcome.Findings) == nil {
		t.Error("the second tool passed")
	}
}

func TestALiteralLoadsAndMatchesOnlyItsName(t *testing.T) {
	pieces := []string{"a", "*", `\`, "|", "(", ")", ".", "^", "$", "?", "[", "{", ",", " - ", "!", "%", "/", "_", "mcp__", "mcp:https://", "re:"}
	random := rand.New(rand.NewPCG(5, 1))
	for range 5000 {
		name := ""
		for range 1 + random.IntN(5) {
			name += pieces[random.IntN(len(pieces))]
		}
		written := Literal(name)
		pattern := glob.New(Unescape(written))
		if err := checkSyntax(written); err != nil || !pattern.IsExact() || !pattern.Match(name) {
			t.Fatalf("%q is written %q, and read as %q: %v", name, written, pattern, err)
		}
	}
}

func TestWhatAConditionReadsComesFromItsSyntax(t *testing.T) {
	for expression, want := range map[string]bool{
		`args.table != "claims"`:                false,
		`args.claims.size() > 0`:                false,
		`args.all.all(caller, caller.claims)`:   false,
		`has(caller.claims.team)`:               true,
		`caller . claims["team"] == "red"`:      true,
		`args.all.all(a, a in .caller.claims)`:  true,
		`caller.claims.?team.orValue("") != ""`: true,
	} {
		if got := chainOf(t, "tool-access: {tools: {t: {require: '"+expression+"'}}}").ReadsClaims(); got != want {
			t.Errorf("%s: got %v", expression, got)
		}
	}
}
