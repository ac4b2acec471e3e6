package schema_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/schema"
)

func TestAmbiguity(t *testing.T) {
	const (
		size  = `{"properties":{"size":{"maximum":5}}}`
		tree  = `{"properties":{"size":{"maximum":5},"kids":{"items":{"$ref":"#"}}}}`
		cased = `{"properties":{"ab":{"maximum":5},"AB":{"minimum":3}}}`
		both  = `{"size":1,"Size":1}`
		clash = `must not have both "Size" and "size"`
	)
	for _, c := range []struct{ schema, value, want string }{
		{size, `{"size":9}`, ""},
		{size, both, clash},
		{size, `{"size":9,"Size":1}`, clash},
		{size, `{"SIZE":1,"ſize":1}`, `must not have both "SIZE" and "ſize"`},
		{size, `{"Size":1}`, ""},
		{size, `{"Size":9}`, `/size must be <= 5; some servers read the key "Size" as "size", so spell it that way`},
		{size, `{"a":1,"A":2,"free":` + both + `}`, ""},
		{`{"required":["id"],"allOf":[` + size + `]}`, `{"Size":9}`, ""},
		{`{"not":{"required":["force"]}}`, `{"Force":true}`, "must not have the form"},
		{cased, `{"ab":1,"AB":9}`, ""},
		{cased, `{"Ab":4}`, ""},
		{cased, `{"Ab":1}`, "/AB must be >= 3"},
		{cased, `{"Ab":9}`, "/ab must be <= 5"},
		{cased, `{"ab":4,"Ab":4}`, "must not have both"},
		{tree, `{"kids":[{},{"kids":[` + both + `]}]}`, "/kids/1/kids/0 " + clash},
		{tree, `{"Kids":[{"size":9}]}`, "/kids/0/size must be <= 5; some"},
		{`{"anyOf":[{"type":"null"},` + size + `]}`, both, clash},
		{`{"oneOf":[` + size + `]}`, both, clash},
		{`{"if":false,"else":` + size + `}`, both, clash},
		{`{"dependencies":{"size":` + size + `}}`, both, clash},
		{`{"additionalProperties":` + size + `}`, `{"a/b":` + both + `}`, "/a~1b " + clash},
		{`{"patternProperties":{"^x":` + size + `}}`, `{"a":` + both + `,"x":` + both + `}`, "/x " + clash},
		{`{` + draft2020 + `,"prefixItems":[true,` + size + `]}`, `[` + both + `,` + both + `]`, "/1 " + clash},
	} {
		got := ""
		if fault := compile(t, c.schema).Ambiguity(t.Context(), decode(t, c.value)); fault != nil {
			got = worded(*fault)
		}
		if !strings.HasPrefix(got, c.want) || (c.want == "" && got != "") {
			t.Errorf("%s on %s: got %q, want %q", c.schema, c.value, got, c.want)
		}
	}
}

func TestHeaderParams(t *testing.T) {
	got := compile(t, `{"$ref":"#/definitions/call","definitions":{"call":{"properties":{
		"region":{"type":"string","x-mcp-header":"REGION"},
		"to":{"properties":{"id":{"x-mcp-header":"tenant-id"}}},
		"list":{"items":{"x-mcp-header":"Item"}},
		"next":{"$ref":"#/definitions/call"}}}}}`).HeaderParams()
	want := []schema.HeaderParam{
		{Header: "Mcp-Param-Region", Keys: []string{"region"}},
		{Header: "Mcp-Param-Tenant-Id", Keys: []string{"to", "id"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSharedDefinitionsDoNotMultiplyTheSearchForHeaders(t *testing.T) {
	doubling := func(last string) string {
		var levels strings.Builder
		for i := range 60 {
			fmt.Fprintf(&levels, `"d%d":{"properties":{"a":{"$ref":"#/definitions/d%d"},"b":{"$ref":"#/definitions/d%[2]d"}}},`, i, i+1)
		}
		return `{"definitions":{` + levels.String() + `"d60":` + last + `},"properties":{"region":{"x-mcp-header":"Region"},"rest":{"$ref":"#/definitions/d0"}}}`
	}
	if got := compile(t, doubling(`{"$ref":"#"}`)).HeaderParams(); len(got) != 1 {
		t.Errorf("got %v", got)
	}
	if _, faults := schema.Compile([]byte(doubling(`{"x-mcp-header":"Deep"}`)), noFiles); !strings.Contains(worded(faults...), "over 1000 paths") {
		t.Errorf("got %v", faults)
	}
}
