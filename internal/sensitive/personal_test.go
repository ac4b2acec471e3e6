package sensitive

import (
	"slices"
	"testing"
)

func TestPersonalData(t *testing.T) {
	checkMarked(t, detector(t, Email, Phone, Card, IBAN),
		"Write to «a.b+c@mail.example.org».", "<«bob@example.org»>", `"to:\n«bob\u0040example.org»"`, `"a\n«bob@example.org»"`,
		"«+1 415 555 2671», «+14155552671», «(415) 555-2671» or «415-555-2671».", "«+44 20 7946 0958»", "«020 7946 0958»",
		"«+49 (0)30 1234567»", "«06 12 34 56 78»", `"phone": "«4155552671»"`, "order 4155552671",
		"«4111 1111 1111 1111» 12/30", "«5500-0000-0000-0004»", "«378282246310005»", "4111 1111 1111 1112", "9111111111111110",
		"«DE89 3704 0044 0532 0130 00» EUR", "«GB29NWBK60161331926819»", "GB28NWBK60161331926819", "GB29NWBK601613319268190",
	)
}

func TestPatternsAndAllow(t *testing.T) {
	ticket, err := NewPattern("ticket", `TCK-\d{8}|redacted`)
	if err != nil {
		t.Fatal(err)
	}
	d, err := New(Options{Detect: []string{Email}, Patterns: []Pattern{ticket}, Allow: []string{"bob@example.org", "TCK-0*"}})
	if err != nil {
		t.Fatal(err)
	}
	checkMarked(t, d,
		"«TCK-12345678» TCK-00000001", `"«\u0054CK-12345678»"`,
		`bob@example.org "\nbob@example.org" "b\u006fb@example.org" «eve@example.org»`,
	)
	if kinds := d.Kinds(); !slices.Equal(kinds, []string{Email, "ticket"}) {
		t.Errorf("kinds are %v", kinds)
	}
}

func TestBadOptionsAreErrors(t *testing.T) {
	if _, err := New(Options{Detect: []string{"secret"}}); err == nil {
		t.Error("an unknown class was accepted")
	}
	for _, c := range [][2]string{{"", "a"}, {"A b", "a"}, {Email, "a"}, {"a", "a*"}, {"a", `\b`}, {"a", "("}, {"a", "a^"}} {
		if _, err := NewPattern(c[0], c[1]); err == nil {
			t.Errorf("%q was accepted", c)
		}
	}
}

func TestHasPlaceholder(t *testing.T) {
	for text, want := range map[string]bool{
		"a [redacted:jwt:12] b": true, `\\u005bredacted:jwt:1]`: true, "[redacted]": false, "[redacted:KIND:N]": false,
	} {
		if HasPlaceholder(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}
