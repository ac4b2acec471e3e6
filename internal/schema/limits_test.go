package schema_test

import (
	"fmt"
	"strings"
	"testing"
)

func list(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }

func nested(inner string, depth int) string {
	return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
}

func members(count int) string {
	all := make([]string, count)
	for i := range all {
		all[i] = fmt.Sprintf(`"k%d":1`, i)
	}
	return "{" + strings.Join(all, ",") + "}"
}

// signs lists every vector of 1 and -1 of a length; the library's hash gives them all one bucket.
func signs(length int) string {
	all := make([]string, 1<<length)
	for i := range all {
		bits := strings.NewReplacer("0", "-1,", "1", "1,").Replace(fmt.Sprintf("%0*b", length, i))
		all[i] = "[" + strings.TrimSuffix(bits, ",") + "]"
	}
	return "[" + strings.Join(all, ",") + "]"
}

type load struct{ name, schema, value, want string }

func loads() []load {
	const (
		refused = "must be smaller"
		texts   = `{"items":{"type":"string"}}`
		branch  = `{"type":"array","items":{"$ref":"#"}}`
		tree    = `{"anyOf":[{"type":"string"},` + branch + `]}`
		numbers = `{"items":{"type":"integer","minimum":0,"multipleOf":0.3}}`
	)
	huge := strings.Repeat("9", 1000) + "e10000"
	tiny := strings.Repeat("7", 1000) + "e-10000"
	return []load{
		{"400,000 pass", texts, list(`"a"`, 400_000), ""},
		{"400,000 fail", texts, list("1", 400_000), "/0 must be of type string"},
		{"1,000,000 fail", texts, list("1", 1_000_000), refused},
		{"100,000 extra keys", `{"additionalProperties":false}`, members(100_000), "must not have the properties"},
		{"deep pass", tree, nested(`"a"`, 255), ""},
		{"deep fail", tree, nested("1", 255), "/0/0/0"},
		{"deep and wide", tree, nested(list("1", 10_000), 250), "/0/0/0"},
		{"deep and too wide", tree, nested(list("1", 200_000), 250), refused},
		{"branches that double", `{"anyOf":[` + branch + `,` + branch + `]}`, nested("1", 100), "/0/0/0"},
		{"branches that double, and pass", `{"oneOf":[{"allOf":[` + branch + `,false]},` + branch + `]}`, nested("", 100), ""},
		{"unevaluated at each level", `{"anyOf":[` + branch + `,` + branch + `],"unevaluatedItems":false}`, nested("", 100), ""},
		{"too large under not", `{"not":` + texts + `}`, list("1", 1_000_000), refused},
		{"one branch of two", `{"if":{"minItems":2},"then":` + branch + `,"else":` + branch + `}`, nested("[]", 100), ""},
		{"long key", `{"additionalProperties":` + texts + `}`, `{"` + strings.Repeat("k", 1<<20) + `":` + list("1", 10_000) + `}`, refused},
		{"1,000 huge numbers", numbers, list(huge, 1000), ""},
		{"1,000 tiny numbers", `{"items":{"multipleOf":0.3}}`, list(tiny, 1000), "/0 must be a multiple"},
		{"100,000 huge numbers", numbers, list("1e10000", 100_000), refused},
		{"unique signs", `{"uniqueItems":true}`, signs(14), ""},
	}
}

func TestWorkIsBounded(t *testing.T) {
	for _, c := range loads() {
		faults := compile(t, c.schema).Validate(t.Context(), decode(t, c.value))
		if got := worded(faults...); !strings.HasPrefix(got, c.want) || (c.want == "" && got != "") || len(faults) > 50 {
			t.Errorf("%s: got %d faults, %.200q; want %q", c.name, len(faults), got, c.want)
		}
	}
}

func TestManyFaultsGiveTheSameFew(t *testing.T) {
	s := compile(t, `{"additionalProperties":{"type":"string"}}`)
	value := decode(t, members(500))
	if first, second := s.Validate(t.Context(), value), s.Validate(t.Context(), value); len(first) != 50 || worded(first...) != worded(second...) {
		t.Errorf("got %v, then %v", first, second)
	}
}

func BenchmarkLimits(b *testing.B) {
	for _, c := range loads() {
		s := compile(b, c.schema)
		value := decode(b, c.value)
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				s.Validate(b.Context(), value)
			}
		})
	}
}

const (
	typicalSchema = `{"type":"object","required":["city"],"additionalProperties":false,"properties":{
		"city":{"type":"string","maxLength":80},"unit":{"enum":["celsius","fahrenheit"]},
		"days":{"type":"integer","minimum":1,"maximum":14},"fields":{"type":"array","items":{"type":"string"}}}}`
	typicalCall = `{"city":"Paris","unit":"celsius","days":3,"fields":["wind","rain"]}`
)

func BenchmarkTypicalCall(b *testing.B) {
	s := compile(b, typicalSchema)
	value := decode(b, typicalCall)
	b.ReportAllocs()
	for b.Loop() {
		if s.Validate(b.Context(), value) != nil {
			b.Fatal("refused")
		}
	}
}

func TestATypicalCallAllocatesNothing(t *testing.T) {
	s := compile(t, typicalSchema)
	value := decode(t, typicalCall)
	if allocations := testing.AllocsPerRun(10, func() { s.Validate(t.Context(), value) }); allocations > 0 {
		t.Errorf("it allocates %v times", allocations)
	}
}
