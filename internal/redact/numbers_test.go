package redact

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

func TestANumberInNestedJSONBecomesAString(t *testing.T) {
	detector, err := sensitive.New(sensitive.Options{Detect: []string{sensitive.Secrets, sensitive.Card}})
	if err != nil {
		t.Fatal(err)
	}
	const mark = "[redacted:card:1]"
	for shape, redacted := range map[string]string{
		`{"card":@}`:                   `{"card":"@"}`,
		`{"a":"b\n","card": @, "c":1}`: `{"a":"b\n","card": "@", "c":1}`,
		"{\n \"cards\": [1, @, @]\n}":  "{\n \"cards\": [1, \"@\", \"@\"]\n}",
		`{"a":"@","b":": @, c"}`:       `{"a":"@","b":": @, c"}`,
		`pay with @, please`:           `pay with @, please`,
	} {
		text := strings.ReplaceAll(shape, "@", "4111111111111111")
		want := strings.ReplaceAll(redacted, "@", mark)
		for range 4 {
			if got := Apply(text, New(detector).Text(text)); got != want {
				t.Errorf("as text: got %s, want %s", got, want)
			}
			text = `{"text":` + strictjson.Quote(text) + `}`
			want = `{"text":` + strictjson.Quote(want) + `}`
			value, err := strictjson.ParseLenient(text)
			if err != nil {
				t.Fatal(err)
			}
			found, err := New(detector).JSON(t.Context(), value, nil)
			if got := Apply(text, found); err != nil || got != want {
				t.Errorf("got %s, %v, want %s", got, err, want)
			}
		}
	}
}
