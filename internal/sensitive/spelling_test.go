package sensitive_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/sensitive"
)

var shownKinds = []string{"password", "github-pat"}

func TestAPlaceholderIsKnownInAnySpelling(t *testing.T) {
	const plain = "[redacted:github-pat:12]"
	spellings := []string{
		plain, "[REDACTED:GitHub-PAT:1]", "key=redacted:email:3", `a\nredacted:email:3`, "[redacted:2024:1]",
		`s/\[redacted:github\-pat:1\]/x/`, `[\redacted\:a\:1]`, `\\\\u005bred\\\\u0061cted:a:1]`, `\u005cu0072edacted:a:1`,
		"%255Bredacted%253Aa%253A1%255D", "&#91;redacted&colon;a&#x3a;1]", `'[redac'"ted:"a$':1]'`, "[redac\\\nted:a:1]",
		"[redacted:password]", "[redacted:password:N]", "[redacted: password:1]", "[ REDACTED : GitHub-PAT : 1 ]", "[redacted: password 1]",
		"[redacted:%s:1]", "[redacted:${kind}:1]", "[redacted:{}:1]", "[redacted:password:%d]", "%5Bredacted%3Apassword%5D",
	}
	for _, before := range []string{"", "k", "k="} {
		spellings = append(spellings, `echo "`+base64.StdEncoding.EncodeToString([]byte(before+plain))+`" | base64 -d`)
	}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Seeded, so that a failure repeats.
	escapes := []string{"%c", "%c", `\u%04x`, `\\u%04X`, `\x%02x`, `\u{%x}`, `\U%08x`, `\%03o`, "%%%02X", "&#%d;", "'%c'"}
	for range 2000 {
		var spelt strings.Builder
		for _, letter := range plain {
			fmt.Fprintf(&spelt, escapes[random.IntN(len(escapes))], letter)
		}
		spellings = append(spellings, spelt.String())
	}
	for _, text := range spellings {
		if !sensitive.SpellsPlaceholder(text, shownKinds) {
			t.Errorf("%s passes", text)
		}
	}
}

func TestTheWordRedactedIsNoPlaceholder(t *testing.T) {
	for _, text := range []string{
		"", "[redacted]", "[REDACTED]", "[redacted:KIND:N]", "[redacted: see page 2]", "[redacted:email]", `{"redacted":true,"n":1}`,
		"redacted: yes: 1", "docs/redacted:12:5: a typo", "unredacted:name:1", `grep '\[redacted:.*\]'`, `s/redacted:a:\1/`,
		`"[redacted:%s:%d]"`, `\`, `\u{`, `\x{}`, "%", "&;", "$", "redacted:", "cmVkYWN0ZWQ6",
		"[redacted: password reset link]", "[redacted:passwords]", "redacted: password", `grep '\[redacted:.*:1\]'`,
	} {
		if sensitive.SpellsPlaceholder(text, shownKinds) {
			t.Errorf("%s is taken for one", text)
		}
	}
}
