package schema

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/testutil/corpus"
)

func emptyFile(string) ([]byte, error) { return []byte("{}"), nil }

func treeOf(text string) (strictjson.Tree, error) {
	value, err := strictjson.ParseString(text)
	if err != nil {
		return nil, err
	}
	return value.Decode(new(math.MaxInt))
}

// checkQuick fails if the quick check and the library differ on any node. It counts the verdicts that it gave.
func checkQuick(t *testing.T, document []byte, texts ...string) (decidedCount int) {
	t.Helper()
	compiled, faults := Compile(document, emptyFile)
	if faults != nil {
		return 0
	}
	for _, text := range texts {
		tree, err := treeOf(text)
		if err != nil {
			continue
		}
		for _, n := range expand([]*node{compiled.root}, nil) {
			passes, decided := n.quickCheck(tree)
			if !decided || n.never {
				continue
			}
			decidedCount++
			if passes != (n.assertions.Validate(tree) == nil) {
				t.Errorf("%s under %s: the quick check says %v", text, document, passes)
			}
		}
	}
	return decidedCount
}

var (
	someValues = []string{
		`null`, `true`, `0`, `1`, `2`, `-1`, `1.0`, `1.5`, `1e2`, `99999999999999999999`, `""`, `"a"`, `"éé"`, `"abc"`, `"a@b.c"`,
		`[]`, `[1]`, `[1,1]`, `["a",2,null]`, `{}`, `{"a":1}`, `{"a":"a","b":[]}`, `{"b":{"a":2}}`, `{"c":null}`,
		`[[1,"a"],[{"a":[1]}],{"a":{"b":1,"c":[]}}]`, `{"a":[[],[1]],"ab":{"a":{"a":0}},"c":1}`,
		`[` + strings.Repeat(`{"a":[1,[2]],"b":{"c":"a"}},`, 20) + `[]]`,
	}
	someKeywords = map[string][]string{
		"type": {`"string"`, `"integer"`, `"number"`, `"object"`, `"array"`, `["null","boolean"]`}, "enum": {`["a",1]`, `[]`}, "const": {`"a"`, `null`},
		"minLength": {`2`}, "maxLength": {`0`, `2`}, "pattern": {`"^a"`, `"(?!a)b"`}, "format": {`"email"`, `"hostname"`, `"ipv6"`, `"uint8"`, `"password"`},
		"minimum": {`1`, `0.5`}, "maximum": {`1`}, "exclusiveMinimum": {`1`}, "exclusiveMaximum": {`1`, `1e30`}, "multipleOf": {`2`},
		"minItems": {`1`}, "maxItems": {`0`, `1`}, "uniqueItems": {`true`}, "required": {`["a"]`}, "minProperties": {`1`}, "maxProperties": {`1`},
		"dependencies": {`{"a":["b"]}`}, "dependentRequired": {`{"b":["a"]}`}, "$ref": {`"#"`},
	}
	keywordNames = append(slices.Sorted(maps.Keys(someKeywords)), strings.Fields(`properties properties patternProperties
		additionalProperties items items prefixItems contains propertyNames anyOf anyOf allOf oneOf not if dependentSchemas
		unevaluatedProperties unevaluatedProperties unevaluatedItems unevaluatedItems`)...)
)

func someSchema(r *rand.Rand, depth int) json.RawMessage {
	if depth == 0 {
		return json.RawMessage([]string{"true", "false", "{}"}[r.IntN(3)])
	}
	below := func() json.RawMessage { return someSchema(r, r.IntN(depth)) }
	keywords := map[string]any{}
	for range 1 + r.IntN(3) {
		name := keywordNames[r.IntN(len(keywordNames))]
		keywords[name] = below()
		switch name {
		case "properties", "patternProperties", "dependentSchemas":
			keywords[name] = map[string]any{"a": below(), "b": below()}
		case "anyOf", "allOf", "oneOf", "prefixItems":
			keywords[name] = []any{below(), below()}
		case "if":
			keywords["then"] = below()
			keywords["else"] = below()
		case "contains":
			keywords[[]string{"minContains", "maxContains"}[r.IntN(2)]] = r.IntN(3)
		default:
			if choices := someKeywords[name]; choices != nil {
				keywords[name] = json.RawMessage(choices[r.IntN(len(choices))])
			}
		}
	}
	document, _ := json.Marshal(keywords)
	return document
}

func TestTheQuickCheckAgreesWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	decided := 0
	for range 3000 {
		decided += checkQuick(t, someSchema(r, 3), someValues...)
	}
	if decided < 10000 {
		t.Errorf("only %d values went the quick way", decided)
	}
}

func TestTheQuickCheckAgreesOnTheSuite(t *testing.T) {
	for _, draft := range []string{"draft7", "draft2020-12"} {
		for _, group := range corpus.Suite(t, draft) {
			var texts []string
			for _, test := range group.Tests {
				texts = append(texts, string(test.Data))
			}
			checkQuick(t, group.Schema, texts...)
		}
	}
}

// libraryAlone compiles a schema as 2020-12, with nothing of this package but its formats.
func libraryAlone(document string) (*jsonschema.Schema, error) {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat = true
	compiler.Formats = formats
	if err := compiler.AddResource(inlineURL, strings.NewReader(document)); err != nil {
		return nil, err
	}
	return compiler.Compile(inlineURL)
}

// The schemas name no draft, so this also shows that Draft 7 enforces the keywords of 2020-12.
func TestVerdictsAgreeWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	verdicts := map[bool]int{}
	for range 3000 {
		document := string(someSchema(r, 4))
		if strings.Contains(document, `"enum":[]`) || strings.Contains(document, "(?!") {
			continue // the library gets these wrong
		}
		ours, faults := Compile([]byte(document), emptyFile)
		theirs, err := libraryAlone(document)
		if faults != nil || err != nil {
			continue
		}
		for _, text := range someValues {
			tree, _ := treeOf(text)
			err := theirs.Validate(tree)
			if _, loops := errors.AsType[jsonschema.InfiniteLoopError](err); loops {
				continue
			}
			found := ours.Validate(t.Context(), tree)
			isUnexplained := slices.ContainsFunc(found, func(v Violation) bool { return strings.HasSuffix(v.Message, "must fit the schema") })
			if (found == nil) != (err == nil) || isUnexplained {
				t.Fatalf("%s under %s: got %v, and the library %v", text, document, found, err)
			}
			verdicts[err == nil]++
		}
	}
	if min(verdicts[true], verdicts[false]) < 10000 {
		t.Errorf("the cases are lopsided: %v", verdicts)
	}
}

func BenchmarkAssertions(b *testing.B) {
	compiled, _ := Compile([]byte(`{"type":"integer","minimum":1,"maximum":14}`), emptyFile)
	value, _ := treeOf("3")
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			_ = compiled.root.assertions.Validate(value)
		}
	})
	b.Run("quick", func(b *testing.B) {
		for b.Loop() {
			compiled.root.quickCheck(value)
		}
	})
}
