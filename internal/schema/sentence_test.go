package schema_test

import "testing"

func TestSentences(t *testing.T) {
	for _, c := range []struct{ keywords, value, want string }{
		{`"type":["integer","null"]`, `"secret"`, "must be of type integer or null, not string"},
		{`"required":["a"]`, `{}`, "must have the property 'a'"},
		{`"required":["a","b"]`, `{}`, "must have the properties 'a', 'b'"},
		{`"dependentRequired":{"a":["b"]}`, `{"a":1}`, "must have the property 'b' along with 'a'"},
		{`"additionalProperties":false`, `{"b":"secret","a":1}`, "must not have the properties 'a', 'b'"},
		{`"unevaluatedProperties":false`, `{"a b/c":"secret"}`, "/a b~1c must be left out"},
		{`"propertyNames":{"maxLength":1}`, `{"ab":1}`, "/ab has a name that must have a length of at most 1, not 2"},
		{`"enum":[1,"1","<5%",null,{"a":[]}]`, `"secret"`, `must be one of 1, "1", "<5%", null, {"a":[]}`},
		{`"const":2`, `"2"`, "must be 2"},
		{`"exclusiveMinimum":0.5`, `-4711`, "must be > 0.5"},
		{`"multipleOf":2`, `4711`, "must be a multiple of 2"},
		{`"minLength":9`, `"secret"`, "must have a length of at least 9, not 6"},
		{`"pattern":"^\\d.$"`, `"secret"`, `must match the pattern '^\d.$'`},
		{`"items":{"format":"email"}`, `["Secret <a@example.org>"]`, "/0 must be a valid email, such as name@example.org"},
		{`"format":"ipv4"`, `"expected secret, but got x"`, "must be a valid ipv4"},
		{`"minItems":1`, `[]`, "must have 1 or more items, not 0"},
		{`"maxProperties":0`, `{"a":1}`, "must have 0 or fewer properties, not 1"},
		{`"uniqueItems":true`, `[10,"secret",1e1]`, "must not repeat an item, but items 0 and 2 are equal"},
		{`"contains":{"const":1}`, `[2]`, "must have 1 or more items that fit the schema's 'contains', not 0"},
		{`"not":{}`, `"secret"`, "must not have the form that the schema's 'not' rules out"},
		{`"oneOf":[{},{}]`, `1`, "must fit only one of the allowed forms, not both form 0 and form 1"},
		{`"anyOf":[{"type":"null"},{"items":{"maximum":1}}]`, `[0,4711]`, "/1 must be <= 1"},
		{`"anyOf":[{"required":["a"]},{"properties":{"b":false}}]`, `{"b":1}`,
			"must fit one of the allowed forms (must have the property 'a'; or /b must be left out)"},
		{`"oneOf":[{"properties":{"op":{"const":"a"}}},{"properties":{"op":{"const":"b"},"n":{"maximum":1}}}]`, `{"op":"b","n":2}`, "/n must be <= 1"},
		{`"contains":{"const":1},"maxContains":1`, `[1,1]`, "must have 1 or fewer items that fit the schema's 'contains', not 2"},
		{`"minLength":1e30`, `""`, "must have a length of at least 9223372036854775807, not 0"},
		{`"properties":{"p":{"$ref":"#/$defs/b"}},"dependentSchemas":{"a":{"$ref":"#/$defs/b"}},"$defs":{"b":{"$ref":"#"}}`, `{"a":1}`,
			"cannot be checked, because the schema refers to itself without end"},
		{`"properties":{"format":false,"anyOf":{"type":"null"}}`, `{"format":"secret","anyOf":1}`,
			"/anyOf must be of type null, not number\n/format must be left out"},
	} {
		if got := worded(compile(t, "{"+draft2020+","+c.keywords+"}").Validate(t.Context(), decode(t, c.value))...); got != c.want {
			t.Errorf("%s on %s:\n got %s\nwant %s", c.keywords, c.value, got, c.want)
		}
	}
}
