package redact

import (
	"testing"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

func TestAValueBehindAnEscapeLeavesItWholeAtAnyDepth(t *testing.T) {
	detector, err := sensitive.New(sensitive.Options{Detect: []string{sensitive.Email}})
	if err != nil {
		t.Fatal(err)
	}
	for _, before := range []string{"\n", "\t", "\r\n", "\x1b"} {
		text := "to:" + before + "ann@example.org"
		want := "to:" + before + "[redacted:email:1]"
		for range 6 {
			text = strictjson.Quote(text)
			want = strictjson.Quote(want)
			found, err := New(detector).JSON(t.Context(), strictjson.Value{Raw: text}, nil)
			if got := Apply(text, found); err != nil || got != want {
				t.Errorf("got %s, %v; want %s", got, err, want)
			}
		}
	}
}
