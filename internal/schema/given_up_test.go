package schema_test

import (
	"context"
	"strings"
	"testing"
)

func TestAValidationThatIsGivenUpRefuses(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	long := `"` + strings.Repeat("a", 1<<20) + `"`
	for document, text := range map[string]string{
		`{"pattern":"^a+$"}`:          long,
		`{"not":{"pattern":"[bc]"}}`:  long,
		`{"pattern":"^(?=a)"}`:        `"a"`,
		`{"items":{"type":"number"}}`: "[" + strings.Repeat("1,", 5000) + "1]",
	} {
		s := compile(t, document)
		value := decode(t, text)
		if faults := s.Validate(t.Context(), value); faults != nil {
			t.Errorf("%s, with time: %v", document, faults)
		}
		if got := worded(s.Validate(ctx, value)...); got != "was not checked against the schema in time" {
			t.Errorf("%s, given up: %q", document, got)
		}
	}
}

func TestOnlyFormatsThatHoldAFileTakeLongText(t *testing.T) {
	long := strings.Repeat("abcd", 64<<10)
	for _, c := range []struct {
		format, text string
		isValid      bool
	}{
		{"byte", long + "ab==", true},
		{"byte", long + "a===", false},
		{"byte", long + " ", false},
		{"uri", "data:image/png;base64," + long + "%2F#a", true},
		{"uri", "https://a.test/" + long + "%2", false},
		{"uri", "https://a.test/" + long + "#a#b", false},
		{"uri", "https://" + long, false},
		{"regex", long, false},
		{"uri-template", long, false},
	} {
		faults := compile(t, `{"format":"`+c.format+`"}`).Validate(t.Context(), c.text)
		if (faults == nil) != c.isValid {
			t.Errorf("%s ending in %q: want %v", c.format, c.text[len(c.text)-6:], c.isValid)
		}
	}
}
