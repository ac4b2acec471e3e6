package redact_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/redact"
	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/testutil/corpus"
)

func BenchmarkRecordedRequests(b *testing.B) {
	var bodies []string
	for _, exchange := range corpus.Traffic(b) {
		bodies = append(bodies, exchange.Request)
	}
	all, err := strictjson.ParseString(`{"requests":[` + strings.Join(bodies, ",") + `]}`)
	if err != nil {
		b.Fatal(err)
	}
	detector, err := sensitive.New(sensitive.Options{Detect: []string{sensitive.Secrets}})
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(all.Raw)))
	for b.Loop() {
		if _, err := redact.New(detector).Request(b.Context(), all); err != nil {
			b.Fatal(err)
		}
	}
}
