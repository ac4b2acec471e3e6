package policy_test

import (
	"path/filepath"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

// expectWarning wants each pack to load with that one warning, or with none for "".
func expectWarning(t *testing.T, cases map[string]string, beside ...string) {
	t.Helper()
	for pack, want := range cases {
		packs, err := policy.Load(filepath.Join(writeFiles(t, append([]string{"pack.yaml", pack}, beside...)...), "pack.yaml"))
		if err != nil {
			t.Errorf("%s\n%v", pack, err)
		} else if got := packs[0].Warnings(); len(got) != min(1, len(want)) || !strings.Contains(strings.Join(got, ""), want) {
			t.Errorf("%s\nwarns of %q, want %q", pack, got, want)
		}
	}
}

func TestASlipInASchemaIsWarnedOfWhereItStands(t *testing.T) {
	const arguments = "policy:\n  argument-validation:\n  tool-validation:\n    declared_tools: [a]\n    schemas:\n      a:\n        "
	expectWarning(t, map[string]string{
		arguments + "{required: [n], additionalProperties: false}": `pack.yaml:7:21: warning: the schema of "a": "n" is required`,
		arguments + "$ref: shapes.yaml#/Item":                      "",
	}, "shapes.yaml", "{Item: {type: object}, Order: {tpye: object}}")
}

func TestABlockThatRestrictsNothingIsWarnedOf(t *testing.T) {
	const names = "policy:\n  tool-validation: {declared_tools: [a]}\n  "
	expectWarning(t, map[string]string{
		names + "approval:\n    tools:":                             "pack.yaml:3:3: warning: approval restricts nothing; give it tools, or remove it",
		names + "approval: {webhook: {endpoint: 'https://a.test'}}": "approval restricts nothing",
		names + "idempotency:":                                      "idempotency restricts nothing; give it tools",
		names + "tool-budget: {budgets: {}}":                        "tool-budget restricts nothing; give it budgets",
		names + "tool-access: {}":                                   "tool-access restricts nothing; give it tools",
		names + "tool-security: {rules: [], blocked_patterns: []}":  "tool-security restricts nothing; give it blocked_patterns or rules",
		names + "result-validation: {schemas: }":                    "result-validation restricts nothing; give it schemas",
		names + "\npolicies: {chain: [tool-validation, approval]}":  "pack.yaml:4:37: warning: approval restricts nothing",
		names + "tool-listing: {}\n  argument-validation: {}":       "",
		names + "approval: {mode: shadow, tools: {a: }}":            "",
		"policy: {tool-validation: {allow_undeclared: true}}":       "",
	})
}

func TestSchemasThatNothingAppliesAreWarnedOf(t *testing.T) {
	const schemas = "policy:\n  tool-validation:\n    declared_tools: [a, b]\n    schemas: {a: {}, b: {}}\n"
	expectWarning(t, map[string]string{
		schemas: "",
		schemas + "policies: {chain: [tool-validation]}":                                 "pack.yaml:4:15: warning: no arguments are checked against these schemas; add argument-validation to policies.chain",
		schemas + "  argument-validation: {}":                                            "",
		schemas + "policies: {chain: [tool-validation, argument-validation]}":            "",
		schemas + "    semantic_validation: {enabled: true, endpoint: 'https://a.test'}": "",
	})
}

func TestAValueThatCannotMatchIsWarnedOf(t *testing.T) {
	const names = "policy:\n  tool-validation: {declared_tools: [a]}\n"
	needs := func(scopes string) string { return names + "  tool-access: {tools: {a: {scopes: [" + scopes + "]}}}\n" }
	jwt := func(claims string) string {
		return names + "identity: {jwt: {jwks: 'https://a.test/keys', " + claims + "}}"
	}
	expectWarning(t, map[string]string{
		needs("a:read a:write"):                                         `"a:read a:write" is read as one scope`,
		names + "  approval: {tools: {a: {approvers: a b}}}":            `"a b" is read as one scope`,
		names + "identity: {grants: {ann: [a b]}}":                      `"a b" is read as one scope`,
		needs("a:read, 'https://a.test/écrire'"):                        "",
		needs("Shop Admin") + "identity: {grants: {ann: [Shop Admin]}}": "",

		jwt("issuer: Shop Login, audience: Shop API"): "",
	})
}
