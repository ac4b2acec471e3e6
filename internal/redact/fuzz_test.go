package redact_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/redact"
	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/testutil/secrettest"
)

// FuzzResult takes its text as a whole result, and as what surrounds a secret in one.
func FuzzResult(f *testing.F) {
	detector, err := sensitive.New(sensitive.Options{Detect: sensitive.Classes()})
	if err != nil {
		f.Fatal(err)
	}
	f.Add(`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"{\"password\":\"k8Fq2x9Lm\"}"}],"structuredContent":{"card":4532015112830366}}}`)
	f.Add(`[{"name":"API_KEY","value":"Zq81kkP0w7"},["--token","Zq81kkP0w8"],"ann\u0040mail.org"]`)
	f.Add("Authorization: Bearer Zq81kkP0w7Zq81kkP0w7\n" + secrettest.PrivateKey(1).Value)
	secret := " " + secrettest.GitHub(1).Value + " "
	searches := []func(*redact.Redactor, context.Context, string) (redact.Result, error){(*redact.Redactor).Message, (*redact.Redactor).Body}
	f.Fuzz(func(t *testing.T, text string) {
		quoted, _ := json.Marshal(text + secret + text) // A string always encodes.
		around := `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":` + string(quoted) + `}]}}`
		for _, search := range searches {
			for _, result := range []string{text, around} {
				got, err := search(redact.New(detector), t.Context(), result)
				switch {
				case err != nil:
					t.Fatal(err)
				case json.Valid([]byte(result)) && !json.Valid([]byte(got.Text)):
					t.Fatalf("it no longer parses: %s", got.Text)
				case result == around && strings.Contains(got.Text, secret):
					t.Fatalf("the secret is still there: %s", got.Text)
				}
			}
		}
	})
}
