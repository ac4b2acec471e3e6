package strictjson

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Quote returns text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func Quote(text string) string {
	quoted, _ := jsontext.AppendQuote(make([]byte, 0, len(text)+2), text)
	return string(quoted)
}

// With returns an object in which key, however it was spelt, has another value.
func (v Value) With(key, raw string) string {
	var members []string
	for name, member := range v.Members() {
		if SameKey(name, key) {
			name, member.Raw = key, raw
		}
		members = append(members, Quote(name)+":"+member.Raw)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// Canonical is the form of RFC 8785, except that large integers stay exact.
func Canonical(text string) ([]byte, error) {
	canonical := jsontext.Value(text)
	err := canonical.Canonicalize(jsontext.CanonicalizeRawInts(false))
	return canonical, err
}
