package learn

import (
	"regexp"
	"strings"
	"testing"
)

func TestVendorsSchemas(t *testing.T) {
	for _, c := range []struct{ property, good, bad string }{
		{`{"type":"STRING","nullable":true}`, `null`, `1`},
		{`{"type":"STRING","enum":["a"],"nullable":true}`, `null`, `"b"`},
		{`{"type":["string","null"],"enum":["a"]}`, `null`, `"b"`},
		{`{"type":"INTEGER","format":"enum","enum":["1","2"]}`, `2`, `3`},
		{`{"type":"ARRAY","min_items":"1","items":{"type":"NUMBER"},"required":null}`, `[1]`, `[]`},
		{`{"any_of":[{"type":"STRING"}],"nullable":true,"type":"TYPE_UNSPECIFIED"}`, `null`, `1`},
		{`{"ref":"#/defs/word","nullable":true}`, `null`, `1`},
		{`{"$ref":"#/defs/word","maxLength":1}`, `"a"`, `"ab"`},
		{`{"contains":{"const":1},"maxContains":1}`, `[1]`, `[1,1]`},
		{`{"prefixItems":[{"type":"string"}],"items":false}`, `["a"]`, `["a","b"]`},
		{`{"properties":{"title":{"type":"STRING"},"nullable":{}}}`, `{"title":"a"}`, `{"title":1}`},
		{`{"const":{"type":"STRING","title":null}}`, `{"type":"STRING","title":null}`, `{"type":"string"}`},
		{`{"enum":[1e400,12345678901234567890123]}`, `1e400`, `12345678901234567890124`},
	} {
		g := enforce(t, learned(t, defined("a", `{"type":"OBJECT","defs":{"word":{"type":"STRING"}},"properties":{"p":`+c.property+`}}`)).pack)
		g.wants("", call("a", `{"p":`+c.good+`}`))
		g.wants("invalid_arguments", call("a", `{"p":`+c.bad+`}`))
	}
}

func TestTwoSchemasBothPass(t *testing.T) {
	of := func(kind string) string {
		return defined("a", `{"$id":"https://example.org/a","properties":{"p":{"$ref":"#/$defs/p"}},"$defs":{"p":{"type":"`+kind+`"}}}`)
	}
	got := learned(t, of("string"), of("integer"))
	mentions(t, got.warnings, `"a" came with 2 different schemas`)
	mentions(t, got.pack, `# "a" came with 2 different schemas`)
	g := enforce(t, got.pack)
	g.wants("", call("a", `{"p":"x"}`))
	g.wants("", call("a", `{"p":1}`))
	g.wants("invalid_arguments", call("a", `{"p":true}`))

	if got := learned(t, defined("a", `{"required":["p","q"]}`), defined("a", `{"title":"A","required":["q","p"]}`)); got.warnings != "" {
		t.Errorf("prose and order make no second schema, got %s", got.warnings)
	}
}

func TestASchemaThatCannotHoldIsLeftOut(t *testing.T) {
	for other, reason := range map[string]string{
		defined("weather", `{"type":"dict"}`):              "does not compile",
		defined("weather", `{"$ref":"pack.yaml"}`):         "may not refer to a file",
		defined("weather", `{"type":"a","type":"object"}`): "does not compile",
		`{"tools":[{"type":"custom","name":"weather"}]}`:   "with a schema and without one",
	} {
		got := learned(t, listed, other)
		mentions(t, got.warnings, reason)
		mentions(t, got.pack, reason)
		enforce(t, got.pack).wants("", call("weather", `{"input":"Oslo"}`))
	}
}

func TestSuggestionsWorkOnceUncommented(t *testing.T) {
	hinted := func(name, hints string) string {
		return `{"name":"` + name + `","inputSchema":{},"annotations":` + hints + `}`
	}
	pack := learned(t, hinted("read", `{"readOnlyHint":true}`), hinted("drop*", `{"idempotentHint":true}`), hinted("plain", "null"),
		`{"name":"send","inputSchema":{"required":["idempotency_key"]},"annotations":{"destructiveHint":false}}`).pack
	enforce(t, pack).wants("", call("drop*", "{}"))

	g := enforce(t, regexp.MustCompile(`(?m)^( *)# (approval:|idempotency:|data-flow:|identity:|  )`).ReplaceAllString(pack, "$1$2"))
	g.wants("approval_required", call("drop*", "{}"))
	g.wants("", call("read", "{}"))
	g.wants("", call("plain", "{}"))
	mentions(t, pack, "send: {key: idempotency_key}")
	if strings.Count(pack, "expires") != 1 || strings.Contains(pack, "keep:") {
		t.Errorf("want one approval and one key:\n%s", pack)
	}
}

func TestOnlyWhatIsNew(t *testing.T) {
	beside := func(pack string, files ...string) printed {
		old, err := ReadOld(saved(t, pack))
		if err != nil {
			t.Fatal(err)
		}
		return learnedBeside(t, old, files...)
	}
	other := defined("weather", `{"$ref":"#/$defs/a","$defs":{"a":{"required":["zip"],"nullable":true}}}`)
	mentions(t, beside(learned(t, listed, other).pack, other).pack, "Nothing is new")

	got := beside(learned(t, listed).pack, other, defined("fresh", "{}")).pack
	mentions(t, got, "- fresh", "The old pack has another", "zip")
	lacks(t, got, "- weather")

	wild := beside(`{policy: {tool-validation: {declared_tools: ["*_search"], denied_tools: [{name: shell}]}}}`,
		`{"tools":[{"name":"docs_search"},{"name":"shell"},{"type":"web_search"}]}`)
	mentions(t, wild.pack, `- "builtin:web_search"`)
	lacks(t, wild.pack, "docs_search", "shell")
	mentions(t, wild.warnings, "the old pack denies it")
}

func TestAFormatRefusesNothingAndTheRestStillHolds(t *testing.T) {
	for _, c := range []struct{ property, good, bad string }{
		{`{"type":"string","format":"date-time"}`, `"2030-01-31T09:00:00"`, `1`},
		{`{"type":"array","items":{"type":"string","format":"time"}}`, `["09:00"]`, `[1]`},
		{`{"type":"string","format":"uuid4","maxLength":3}`, `"abc"`, `"abcd"`},
		{`{"type":"string","contentEncoding":"base64","contentMediaType":"application/json"}`, `"_-"`, `1`},
		{`{"oneOf":[{"type":"string","format":"date"},{"type":"string","format":"date-time"}]}`, `"2030-01-31"`, `1`},
		{`{"oneOf":[{"type":"string"},{"$ref":"#/$defs/day"}],"anyOf":[{"maxLength":2}]}`, `"a"`, `1`},
		{`{"type":"string","not":{"format":"email"}}`, `"a"`, `1`},
		{`{"type":"string","if":{"format":"email"},"then":{"minLength":3}}`, `"a"`, `1`},
		{`{"properties":{"format":{"enum":["pdf"]}}}`, `{"format":"pdf"}`, `{"format":"doc"}`},
	} {
		got := learned(t, defined("a", `{"$defs":{"day":{"type":"string","format":"date"}},"properties":{"p":`+c.property+`}}`))
		mentions(t, got.pack, "without `format`")
		g := enforce(t, got.pack)
		g.wants("", call("a", `{"p":`+c.good+`}`))
		g.wants("invalid_arguments", call("a", `{"p":`+c.bad+`}`))
	}
}

func TestAKeywordThatCannotBeEnforcedCostsOnlyItself(t *testing.T) {
	got := learned(t, defined("a", `{"properties":{"a/b":{"anyOf":[{"type":"string","maximum":3,"maxLenght":1}]}}}`))
	mentions(t, got.warnings, "cannot be enforced", "/properties/a~1b/anyOf/0/maxLenght")
	g := enforce(t, got.pack)
	g.wants("", call("a", `{"a/b":"long"}`))
	g.wants("invalid_arguments", call("a", `{"a/b":1}`))
}
