package schema_test

import (
	"encoding/json"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/testutil/corpus"
)

func TestMisspeltKeywordsAreFound(t *testing.T) {
	for slip, meant := range map[string]string{
		"maximun": "maximum", "mximum": "maximum", "requried": "required", "require": "required", "tpye": "type", "Type": "type",
		"additional_properties": "additionalProperties", "additionalProps": "additionalProperties", "property": "properties",
		"max_properties": "maxProperties", "maxLenght": "maxLength", "anyof": "anyOf", "item": "items", "enums": "enum", "ref": "$ref",
		"Properties": "properties",
	} {
		got := worded(compile(t, `{"items":{"anyOf":[{"`+slip+`":1}]}}`).Slips()...)
		if want := `/items/anyOf/0/` + slip + ` the unknown keyword "` + slip + `" is ignored; did you mean "` + meant + `"?`; got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestARequiredNameThatIsForbiddenIsFound(t *testing.T) {
	got := worded(compile(t, `{"required":["a","amout"],"properties":{"a":{},"amount":{}},"additionalProperties":false}`).Slips()...)
	if !strings.HasPrefix(got, `/required/1 "amout" is required`) || strings.Contains(got, "\n") {
		t.Errorf("got %s", got)
	}
}

func TestSoundSchemasHaveNoSlips(t *testing.T) {
	for _, document := range []string{
		`{"nullable":true,"example":1,"propertyOrdering":[],"x-type":1,"x-required":1,"optional":true,"discriminator":{},"xml":{}}`,
		`{"id":"a","in":"query","name":"a","note":"","unit":"s","count":1,"enumNames":[],"defaultProperties":[],"strict":true}`,
		`{"properties":{"item":{},"Type":{},"properties":{"properties":{"require":{}}}},"dependencies":{"item":["Type"]}}`,
		`{"default":{"item":1},"const":{"item":1},"enum":[{"item":1}],"examples":[{"item":1}],"x-ui":{"item":1}}`,
		`{"$ref":"#/$defs/Item","$defs":{"Item":{"items":{"$ref":"#"}}}}`,
		`{"required":["a"]}`,
		`{"required":["a"],"additionalProperties":{"type":"string"}}`,
		`{"required":["a"],"additionalProperties":false,"patternProperties":{"^a":{}}}`,
	} {
		if slips := compile(t, document).Slips(); slips != nil {
			t.Errorf("%s: %v", document, slips)
		}
	}
}

func TestRealSchemasHaveNoSlips(t *testing.T) {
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
		if compiled, faults := schema.Compile(document, noFiles); faults == nil && compiled.Slips() != nil {
			t.Errorf("%s: %v", document, compiled.Slips())
		}
	}
}
