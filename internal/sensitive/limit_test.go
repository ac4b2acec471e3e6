package sensitive

import (
	"strings"
	"testing"
)

func TestTooManyValuesAreOneMatchThatNothingExcuses(t *testing.T) {
	ticket, err := NewPattern("ticket", `TCK\d`)
	if err != nil {
		t.Fatal(err)
	}
	d, err := New(Options{Detect: Classes(), Patterns: []Pattern{ticket}, Allow: []string{"*"}})
	if err != nil {
		t.Fatal(err)
	}
	for _, piece := range []string{
		"TCK1 ", "\\u0054CK1 ", "\\u0054CK1\n", "a@b.org ", "TCK1[redacted:a:1]", "GB29NWBK60161331926819, ", "+14155552671, ", "password=k8Fq2x9Lm\n", "  a: k8Fq\n",
	} {
		text := "kind: Secret\ndata:\n" + strings.Repeat(piece, maxFindings+1000)
		if found := d.scan("", text, 0); !isFull(found) || len(found) > maxFindings+10 {
			t.Errorf("%q: the search ended at %d findings", piece, len(found))
		}
	}
	text := strings.Repeat("a@b.org ", maxFindings+1)
	if got := d.Find(text); len(got) != 1 || got[0].Class != TooMany || got[0].Start != 0 || got[0].End != len(text) {
		t.Errorf("%d matches", len(got))
	}
}

func TestReferencesDoNotCrowdOutASecretsValue(t *testing.T) {
	d, err := New(Options{Detect: []string{Secrets}})
	if err != nil {
		t.Fatal(err)
	}
	text := "kind: Secret\ndata:\n" + strings.Repeat("  a: ${A}\n", maxFindings+1) + "  b: azhGcTJ4OUxt\n"
	if got := d.Find(text); len(got) != 1 || !strings.HasSuffix(text[:got[0].End], "azhGcTJ4OUxt") {
		t.Errorf("%d matches", len(got))
	}
}
