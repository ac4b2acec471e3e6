package schema_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/strictjson"
)

func TestPatternsReadAsECMAScript(t *testing.T) {
	for _, c := range []struct{ pattern, match, mismatch string }{
		{`^a$`, "a", "a\n"},
		{`^(?!\.)[\w.]+$`, "a.b", ".ab"},
		{`^(a|b)\1$`, "aa", "ab"},
		{`^\u00e9\u002e$`, "é.", "éx"},
		{`^\uD83D\uDE00\u{1F600}$`, "😀😀", "😀"},
		{`^[^\uD800-\uDFFF]$`, "a", "ab"},
		{`^\p{Letter}\p{Script=Greek}\P{Lu}$`, "éαa", "éaa"},
		{`^\s+$`, "\v\u00a0\ufeff\u2003", "\u0085"},
		{`^\S+$`, "a\u200b😀", "a\u00a0"},
		{`^[\s\S]$`, "\n", "ab"},
		{`^[\s-x]+$`, " -x", "a"},
		{`^[\t-\s]+$`, " -", "a"},
		{`^[^\S\n]$`, "\u3000", "\n"},
		{`^.$`, "😀", "\r"},
		{`^[.[]\.$`, "[.", "a."},
		{`^[^]$`, "\n", ""},
		{`a[]|b`, "b", "a"},
		{`^\cJ[\b]$`, "\n\b", "cJb"},
		{`^\d\w\_$`, "1a_", "١é_"},
	} {
		// An empty lookahead moves the pattern to the backtracking engine.
		for _, source := range []string{c.pattern, "(?=)" + c.pattern} {
			s := compile(t, `{"pattern":`+strictjson.Quote(source)+`}`)
			if s.Validate(t.Context(), c.match) != nil || s.Validate(t.Context(), c.mismatch) == nil {
				t.Errorf("%s: %q gives %v and %q gives %v", source, c.match, s.Validate(t.Context(), c.match), c.mismatch, s.Validate(t.Context(), c.mismatch))
			}
		}
	}
}

func TestCatastrophicPatternFailsClosed(t *testing.T) {
	const slow = `{"pattern":"^(?=a)(a|aa)+\\1$"}`
	for _, document := range []string{slow, `{"not":` + slow + `}`, `{"if":` + slow + `,"then":false}`} {
		if got := worded(compile(t, document).Validate(t.Context(), strings.Repeat("a", 100)+"!")...); !strings.HasSuffix(got, "takes too long") {
			t.Errorf("%s: got %q", document, got)
		}
	}
}

func TestSlowMatchesShareOneLimit(t *testing.T) {
	s := compile(t, `{"items":{"not":{"pattern":"^(?=a)(a|aa)+\\1$"}}}`)
	value := decode(t, list(`"`+strings.Repeat("a", 22)+`!"`, 50_000))
	if got := worded(s.Validate(t.Context(), value)...); !strings.HasSuffix(got, "takes too long") {
		t.Errorf("got %q", got)
	}
}

func TestUnknownUnicodePropertyDoesNotCompile(t *testing.T) {
	if _, faults := schema.Compile([]byte(`{"pattern":"\\p{Leter}"}`), noFiles); !strings.HasPrefix(worded(faults...), "/pattern ") {
		t.Errorf("got %v", faults)
	}
}
