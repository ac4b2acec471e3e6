package policy_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"toolgate.example/toolgate/policy"
)

// packWithSchema is a pack for the one tool "t".
func packWithSchema(schema string) string {
	return `{"policy":{"argument-validation":{},"tool-validation":{"declared_tools":["t"],"schemas":{"t":` + schema + `}}}}`
}

var draftMembers = map[string]string{
	"no draft": ``,
	"draft 4":  `"$schema":"http://json-schema.org/draft-04/schema#",`,
	"draft 6":  `"$schema":"http://json-schema.org/draft-06/schema#",`,
	"draft 7":  `"$schema":"http://json-schema.org/draft-07/schema#",`,
	"2019-09":  `"$schema":"https://json-schema.org/draft/2019-09/schema",`,
	"2020-12":  `"$schema":"https://json-schema.org/draft/2020-12/schema",`,
}

func TestAKeywordThatRestrictsIsEnforcedInEveryDraft(t *testing.T) {
	const nothing = `{"not":{}}` // false, which Draft 4 lacks
	for _, c := range []struct{ keywords, valid, invalid string }{
		{`"$ref":"#/$defs/n","maximum":100`, `100`, `99999`},
		{`"$ref":"#/$defs/n","maximum":100`, `1`, `"1"`},
		{`"$ref":"#/$defs/any","properties":{"a":{"$ref":"#/$defs/n","enum":[1]}}`, `{"a":1}`, `{"a":2}`},
		{`"prefixItems":[{"maximum":1}]`, `[1,2]`, `[2]`},
		{`"prefixItems":[{}],"items":{"maximum":1}`, `[2,1]`, `[2,2]`},
		{`"prefixItems":[{}],"additionalItems":false`, `[1]`, `[1,2]`},
		{`"prefixItems":[{}],"unevaluatedItems":` + nothing, `[1]`, `[1,2]`},
		{`"allOf":[{"properties":{"a":{}}}],"unevaluatedProperties":` + nothing, `{"a":1}`, `{"b":1}`},
		{`"dependentRequired":{"a":["b"]}`, `{"a":1,"b":1}`, `{"a":1}`},
		{`"dependentSchemas":{"a/é":{"required":["b"]}}`, `{"a/é":1,"b":1}`, `{"a/é":1}`},
		{`"dependencies":{"a":["b"]}`, `{"a":1,"b":1}`, `{"a":1}`},
		{`"dependencies":{"a":{"required":["b"]}}`, `{}`, `{"a":1}`},
		{`"contains":{"const":1},"minContains":2`, `[1,1]`, `[1,2]`},
		{`"contains":{"const":1},"maxContains":1`, `[1,2]`, `[1,1]`},
		{`"propertyNames":{"maxLength":1}`, `{"a":1}`, `{"ab":1}`},
		{`"if":{"minimum":5},"then":{"maximum":9},"else":{"const":0}`, `9`, `10`},
		{`"format":"int32"`, `1`, `2147483648`},
	} {
		for draft, member := range draftMembers {
			schema := `{` + member + `"$defs":{"n":{"type":"integer"},"any":{}},"properties":{"v":{` + c.keywords + `}}}`
			t.Run(draft+" "+c.keywords, func(t *testing.T) {
				inline := engineFor(t, packWithSchema(schema))
				inFile := engineFor(t, packWithSchema(`{"$ref":"t.schema.json"}`), "t.schema.json", schema)
				for _, engine := range []*policy.Engine{inline, inFile} {
					expect(t, post(engine, mcpCall("t", `{"v":`+c.valid+`}`)), "allow")
					expect(t, post(engine, mcpCall("t", `{"v":`+c.invalid+`}`)), "invalid_arguments")
				}
			})
		}
	}
}

func TestAKeywordThatCannotBeEnforcedIsAnErrorAtLoad(t *testing.T) {
	for schema, want := range map[string]string{
		`{"maximun":100}`:                          `did you mean "maximum"?`,
		`{"max":100}`:                              `did you mean "maximum"?`,
		`{"min":1}`:                                `did you mean "minimum"?`,
		`{"additional_properties":false}`:          `did you mean "additionalProperties"?`,
		`{"format":"e-mail"}`:                      `the format "e-mail" cannot be checked`,
		`{"then":{"maximum":100}}`:                 `no effect without "if"`,
		`{"type":"string","maximum":100}`:          `no effect on string`,
		`{"$dynamicRef":"#a"}`:                     `no effect in this draft`,
		`{"type":"object","amount":{"maximum":1}}`: `put its schema under "properties"`,
	} {
		for _, pack := range []string{packWithSchema(schema), packWithSchema(`{"$ref":"t.schema.json"}`)} {
			dir := writeFiles(t, "pack.yaml", pack, "t.schema.json", schema)
			_, err := policy.Load(filepath.Join(dir, "pack.yaml"))
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s in %s: got %v, want %s", schema, pack, err, want)
			}
		}
	}
}

func TestAMisspeltKeywordIsReportedWhereItStands(t *testing.T) {
	const arguments = "policy:\n  argument-validation:\n  tool-validation:\n    declared_tools: [a]\n    schemas:\n      a:\n        "
	for pack, want := range map[string]string{
		arguments + "properties:\n          n/é:\n            maximun: 5":       `pack.yaml:9:22: the schema of "a": the unknown keyword "maximun" would be ignored; did you mean "maximum"?`,
		arguments + "$id: https://a.test/a\n        requried: [n]":              "pack.yaml:8:9: the schema of ",
		arguments + "$ref: shapes.yaml#/Order":                                  `pack.yaml:6:7: the schema of "a": in shapes.yaml#/Order, the unknown keyword "tpye"`,
		"policy: {result-validation: {schemas: {a: {items: {min_length: 1}}}}}": `did you mean "minLength"?`,
	} {
		dir := writeFiles(t, "pack.yaml", pack, "shapes.yaml", "{Item: {type: object}, Order: {tpye: object}}")
		_, err := policy.Load(filepath.Join(dir, "pack.yaml"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", pack, err, want)
		}
	}
}

// filterSchema is a recursive choice in which three branches descend into the same property.
func filterSchema(choice string, tagged bool) string {
	branches := []string{`{"type":"object","required":["field"],"properties":{"field":{"type":"string"}}}`}
	for _, name := range []string{"and", "or", "not"} {
		test := fmt.Sprintf(`{"const":%q}`, name)
		if !tagged {
			test = fmt.Sprintf(`{"pattern":"^%s$"}`, name)
		}
		branches = append(branches, `{"type":"object","required":["op","args"],"properties":{"op":`+test+
			`,"args":{"type":"array","items":{"$ref":"#/$defs/filter"}}}}`)
	}
	return `{"$ref":"#/$defs/filter","$defs":{"filter":{"` + choice + `":[` + strings.Join(branches, ",") + `]}}}`
}

func filterCall(depth int, field string) string {
	return mcpCall("t", strings.Repeat(`{"op":"not","args":[`, depth)+`{"field":`+field+`}`+strings.Repeat(`]}`, depth))
}

func TestCallsThatFailDeepInARecursiveChoiceAreCheap(t *testing.T) {
	const (
		calls         = 96
		bytesPerLevel = 64 << 10
	)
	for _, schema := range []string{filterSchema("anyOf", true), filterSchema("anyOf", false), filterSchema("oneOf", false)} {
		engine := engineFor(t, packWithSchema(schema))
		for _, depth := range []int{8, 10, 60} {
			expect(t, post(engine, filterCall(depth, `"name"`)), "allow")

			var before, after runtime.MemStats
			var all sync.WaitGroup
			runtime.ReadMemStats(&before)
			for range calls {
				all.Go(func() { expect(t, post(engine, filterCall(depth, "1")), "invalid_arguments") })
			}
			all.Wait()
			runtime.ReadMemStats(&after)
			each := int(after.TotalAlloc-before.TotalAlloc) / calls
			t.Logf("depth %d: %d bytes for each call", depth, each)
			if each > depth*bytesPerLevel {
				t.Fatalf("at depth %d each call allocates %d bytes, under %s", depth, each, schema)
			}
		}
	}
}

func TestACallThatIsWrongAllOverIsCheap(t *testing.T) {
	const bytesPerByte = 100
	filter := `{"field":1}`
	for range 12 {
		filter = `{"op":"and","args":[` + filter + `,` + filter + `]}`
	}
	engine := engineFor(t, packWithSchema(filterSchema("anyOf", false)))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	expect(t, post(engine, mcpCall("t", filter)), "invalid_arguments")
	runtime.ReadMemStats(&after)
	if allocated := int(after.TotalAlloc - before.TotalAlloc); allocated > bytesPerByte*len(filter) {
		t.Errorf("a call of %d bytes allocates %d", len(filter), allocated)
	}
}
