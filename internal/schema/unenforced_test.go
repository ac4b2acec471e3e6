package schema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/testutil/corpus"
)

func faultsOf(document string) string {
	_, faults := schema.Compile([]byte(document), noFiles)
	return worded(faults...)
}

func TestAKeywordThatWouldHaveNoEffectIsAFault(t *testing.T) {
	const draft4 = `"$schema":"http://json-schema.org/draft-04/schema#"`
	for keywords, want := range map[string]string{
		`"then":{"maximum":1}`:            `/then "then" has no effect without "if"`,
		`"else":false`:                    `/else "else" has no effect without "if"`,
		`"maxContains":1`:                 `/maxContains "maxContains" has no effect without "contains"`,
		`"additionalItems":false`:         `/additionalItems "additionalItems" has no effect`,
		`"prefixItems":[{}],"items":[{}]`: `/prefixItems "prefixItems" and a list`,
		`"prefixItems":[{}],"items":{},"additionalItems":false`:              `/additionalItems "additionalItems" and "items"`,
		`"prefixItems":{"type":"string"}`:                                    `/prefixItems /prefixItems must be of type array`,
		`"dependentRequired":{"a":"b"}`:                                      `/dependentRequired/a /dependentRequired/a must be of type array`,
		`"contains":{},"minContains":"2"`:                                    `/minContains /minContains must be of type integer`,
		`"unevaluatedProperties":"false"`:                                    `/unevaluatedProperties /unevaluatedProperties must be of type`,
		`"maximum":1,"exclusiveMaximum":true`:                                `/exclusiveMaximum /exclusiveMaximum must be of type number`,
		draft4 + `,"maximum":2,"exclusiveMaximum":1`:                         `/exclusiveMaximum /exclusiveMaximum must be of type boolean`,
		`"$dynamicRef":"#a"`:                                                 `/$dynamicRef "$dynamicRef" has no effect in this draft`,
		`"$recursiveRef":"#"`:                                                `/$recursiveRef "$recursiveRef" has no effect in this draft`,
		`"contentSchema":{"required":["a"]}`:                                 `/contentSchema "contentSchema" cannot be enforced`,
		`"format":"e-mail"`:                                                  `/format the format "e-mail" cannot be checked`,
		`"type":"array","format":"email"`:                                    `/format the format "email" applies to the type string`,
		`"type":"string","maximum":100`:                                      `/maximum "maximum" applies to the type number`,
		`"type":"array","maxLength":3`:                                       `/maxLength "maxLength" applies to the type string`,
		`"maxSize":3`:                                                        `/maxSize the unknown keyword "maxSize" would be ignored; use a keyword`,
		`"formatMaximum":"2030-01-01"`:                                       `/formatMaximum the unknown keyword`,
		`"amount":{"enum":[1]}`:                                              `/amount the unknown keyword "amount" would be ignored; put its schema under "properties"`,
		`"$ref":"#/$defs/a","$defs":{"a":{}},"maximun":1`:                    `/maximun the unknown keyword`,
		`"$schema":"https://json-schema.org/draft/2020-12/meta/core"`:        `/$schema /$schema must name Draft`,
		`"$ref":"#/default","default":{"$ref":"#/$defs/a"},"$defs":{"a":{}}`: `/default a $ref leads to a place that holds data`,
	} {
		if got := faultsOf("{" + keywords + "}"); !strings.HasPrefix(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", keywords, got, want)
		}
	}
}

func TestAddedFormats(t *testing.T) {
	for _, c := range []struct{ format, valid, invalid string }{
		{"int32", `-2147483648`, `2147483648`},
		{"int64", `"9"`, `1.5`},
		{"uint8", `2.55e2`, `-1`},
		{"uint64", `18446744073709551615`, `18446744073709551616`},
		{"byte", `"a-_+/w=="`, `"a b"`},
		{"idn-email", `"é@bücher.example"`, `"é"`},
		{"idn-hostname", `"bücher.example"`, `"bücher.example/a"`},
	} {
		s := compile(t, `{"format":"`+c.format+`"}`)
		if faults := s.Validate(t.Context(), decode(t, c.valid)); faults != nil {
			t.Errorf("%s on %s: %v", c.format, c.valid, faults)
		}
		if got := worded(s.Validate(t.Context(), decode(t, c.invalid))...); got != "must be a valid "+c.format {
			t.Errorf("%s on %s: got %q", c.format, c.invalid, got)
		}
	}
}

func TestMisspeltKeywordsAreFound(t *testing.T) {
	for slip, meant := range map[string]string{
		"maximun": "maximum", "mximum": "maximum", "requried": "required", "require": "required", "tpye": "type", "Type": "type",
		"additional_properties": "additionalProperties", "additionalProps": "additionalProperties", "property": "properties",
		"max_properties": "maxProperties", "maxLenght": "maxLength", "anyof": "anyOf", "item": "items", "enums": "enum", "ref": "$ref",
		"Properties": "properties", "min": "minimum", "max": "maximum", "max-length": "maxLength", "regex": "pattern", "If": "if", "NOT": "not",
	} {
		got := faultsOf(`{"items":{"anyOf":[{"` + slip + `":1}]}}`)
		if want := `/items/anyOf/0/` + slip + ` the unknown keyword "` + slip + `" would be ignored; did you mean "` + meant + `"?`; got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestARequiredNameThatIsForbiddenIsFound(t *testing.T) {
	got := worded(compile(t, `{"required":["a","amout"],"properties":{"a":{},"amount":{}},"additionalProperties":false}`).Warnings()...)
	if !strings.HasPrefix(got, `/required/1 "amout" is required`) || strings.Contains(got, "\n") {
		t.Errorf("got %s", got)
	}
}

func TestSoundSchemasHaveNoWarnings(t *testing.T) {
	for _, document := range []string{
		`{"nullable":true,"example":1,"propertyOrdering":[],"x-type":1,"x-required":1,"optional":true,"discriminator":{},"xml":{}}`,
		`{"id":"a","in":"query","name":"a","note":"","unit":"s","count":1,"enumNames":[],"defaultProperties":[],"strict":true}`,
		`{"properties":{"item":{},"Type":{},"properties":{"properties":{"require":{}}}},"dependencies":{"item":["Type"]}}`,
		`{"default":{"item":1},"const":{"item":1},"enum":[{"item":1}],"examples":[{"item":1}],"x-ui":{"item":1}}`,
		`{"$ref":"#/$defs/Item","$defs":{"Item":{"items":{"$ref":"#"}}}}`,
		`{"required":["a"]}`,
		`{"$ref":"#/defs/type","defs":{"type":{"type":"string"}}}`,
		`{"$ref":"#/Item","Item":{"type":"string"}}`,
		`{"$ref":"http://json-schema.org/draft-04/schema#"}`,
		`{"items":{"type":"string"},"additionalItems":false}`,
		`{"type":"string","format":"password","properties":{},"required":[],"then":true,"contentSchema":{}}`,
		`{"type":["integer","string"],"maximum":1,"maxLength":1,"format":"int64"}`,
		`{"required":["a"],"additionalProperties":{"type":"string"}}`,
		`{"required":["a"],"additionalProperties":false,"patternProperties":{"^a":{}}}`,
	} {
		if slips := compile(t, document).Warnings(); slips != nil {
			t.Errorf("%s: %v", document, slips)
		}
	}
}

func TestRealSchemasHaveNoWarnings(t *testing.T) {
	var documents []json.RawMessage
	for _, definition := range corpus.Definitions(t) {
		documents = append(documents, definition.Tool.InputSchema)
	}
	for _, call := range corpus.JudgedCalls(t) {
		documents = append(documents, call.Schema)
	}
	for _, group := range append(corpus.Suite(t, "draft7"), corpus.Suite(t, "draft2020-12")...) {
		documents = append(documents, group.Schema)
	}
	for _, document := range documents {
		compiled, faults := schema.Compile(document, noFiles)
		if faults == nil && compiled.Warnings() != nil {
			t.Errorf("%s: %v", document, compiled.Warnings())
		}
	}
}
