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
		arguments + "properties:\n          n/é:\n            maximun: 5":       `pack.yaml:9:22: warning: the schema of "a": the unknown keyword "maximun" is ignored; did you mean "maximum"?`,
		arguments + "$id: https://a.test/a\n        requried: [n]":              "pack.yaml:8:9: warning: ",
		arguments + "{required: [n], additionalProperties: false}":              `pack.yaml:7:21: warning: the schema of "a": "n" is required`,
		arguments + "$ref: shapes.yaml#/Order":                                  `pack.yaml:6:7: warning: the schema of "a": in shapes.yaml#/Order, the unknown keyword "tpye"`,
		arguments + "$ref: shapes.yaml#/Item":                                   "",
		"policy: {result-validation: {schemas: {a: {items: {min_length: 1}}}}}": `did you mean "minLength"?`,
	}, "shapes.yaml", "{Item: {type: object}, Order: {tpye: object}}")
}
