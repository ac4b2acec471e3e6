package schema

import (
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/testutil/corpus"
)

// agree fails if the quick check accepts what the library refuses, and counts what it accepts.
func agree(t *testing.T, document []byte, texts ...string) (accepted int) {
	t.Helper()
	compiled, faults := Compile(document, func(string) ([]byte, error) { return []byte("{}"), nil })
	for _, text := range texts {
		value, _ := strictjson.ParseString(text)
		tree, err := value.Decode(new(math.MaxInt))
		if faults != nil || err != nil || !new(quick).accepts(compiled.root, tree) {
			continue
		}
		accepted++
		if compiled.validateFully(tree) != nil {
			t.Errorf("%s is accepted under %s", text, document)
		}
	}
	return accepted
}

var (
	someValues = []string{
		`null`, `true`, `0`, `1`, `2`, `-1`, `1.0`, `1.5`, `1e2`, `99999999999999999999`, `""`, `"a"`, `"éé"`, `"abc"`, `"a@b.c"`,
		`[]`, `[1]`, `[1,1]`, `["a",2,null]`, `{}`, `{"a":1}`, `{"a":"a","b":[]}`, `{"b":{"a":2}}`, `{"c":null}`,
	}
	someKeywords = map[string][]string{
		"type": {`"string"`, `"integer"`, `"number"`, `"object"`, `"array"`, `["null","boolean"]`}, "enum": {`["a",1]`, `[]`}, "const": {`"a"`, `null`},
		"minLength": {`2`}, "maxLength": {`0`, `2`}, "pattern": {`"^a"`, `"(?!a)b"`}, "format": {`"email"`, `"hostname"`, `"ipv6"`, `"other"`},
		"minimum": {`1`, `0.5`}, "maximum": {`1`}, "exclusiveMinimum": {`1`}, "exclusiveMaximum": {`1`, `1e30`}, "multipleOf": {`2`},
		"minItems": {`1`}, "maxItems": {`0`, `1`}, "uniqueItems": {`true`}, "required": {`["a"]`}, "minProperties": {`1`}, "maxProperties": {`1`},
		"dependencies": {`{"a":["b"]}`}, "$schema": {`"https://json-schema.org/draft/2020-12/schema"`},
	}
)

func someSchema(r *rand.Rand, depth int) json.RawMessage {
	if depth == 0 {
		return json.RawMessage([]string{"true", "false", "{}"}[r.IntN(3)])
	}
	below := func() string { return string(someSchema(r, r.IntN(depth))) }
	keywords := map[string]json.RawMessage{}
	for range 1 + r.IntN(3) {
		name := keywordNames[r.IntN(len(keywordNames))]
		text := below()
		switch name {
		case "properties", "patternProperties":
			text = `{"a":` + text + `,"b":` + below() + `}`
		case "anyOf", "allOf", "oneOf", "prefixItems":
			text = "[" + text + "," + below() + "]"
		default:
			if choices := someKeywords[name]; choices != nil {
				text = choices[r.IntN(len(choices))]
			}
		}
		keywords[name] = json.RawMessage(text)
	}
	document, _ := json.Marshal(keywords)
	return document
}

var keywordNames = append(slices.Sorted(maps.Keys(someKeywords)), "properties", "properties", "patternProperties", "additionalProperties",
	"items", "prefixItems", "contains", "propertyNames", "anyOf", "allOf", "oneOf", "not", "unevaluatedProperties")

func TestTheQuickCheckAcceptsOnlyWhatTheLibraryDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for range 3000 {
		accepted += agree(t, someSchema(r, 3), someValues...)
	}
	if accepted < 10000 {
		t.Errorf("only %d values went the quick way", accepted)
	}
}

func TestTheQuickCheckAgreesOnTheSuite(t *testing.T) {
	for _, draft := range []string{"draft7", "draft2020-12"} {
		for _, group := range corpus.Suite(t, draft) {
			var texts []string
			for _, test := range group.Tests {
				texts = append(texts, string(test.Data))
			}
			agree(t, group.Schema, texts...)
		}
	}
}
