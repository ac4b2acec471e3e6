package audit

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/testutil/sample"
	"toolgate.example/toolgate/policy/decision"
)

func TestAUsualLineIsWrittenAsReflectionWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	usual := 0
	for range 10000 {
		seen := sample.Of[decision.Observation](r, 10)
		seen.Time = time.Unix(r.Int64N(1<<32), r.Int64N(2)*r.Int64N(1e9))
		if !isUsual(&seen) {
			continue
		}
		var got, want any
		fast := appendUsual(nil, &seen)
		plain := appendAny(nil, &seen)
		usual++
		if json.Unmarshal(fast, &got) != nil || json.Unmarshal(plain, &want) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got  %s\nwant %s", fast, plain)
		}
	}
	if usual < 1000 {
		t.Errorf("only %d lines were usual", usual)
	}
}

func BenchmarkLine(b *testing.B) {
	for _, tools := range []int{2, 20} {
		seen := &decision.Observation{
			Time: time.Now(), Host: "api.example.org", Path: "/v1/chat/completions",
			RequestID: "6f1c2a9e-3b7d-4c55-9a10-2e8f7d6b5c4a", PackDigest: "sha256:" + strings.Repeat("a", 64),
			Decision: decision.Decision{
				ID: strings.Repeat("A", 26), Verdict: decision.Allow, Pack: "agents@1", Stage: decision.StageOffer,
				Details: decision.Details{RequestedTools: slices.Repeat([]string{"get_weather"}, tools)},
			},
		}
		for name, write := range map[string]func([]byte, *decision.Observation) []byte{"by hand": appendUsual, "library": appendAny} {
			b.Run(fmt.Sprintf("%d tools/%s", tools, name), func(b *testing.B) {
				b.ReportAllocs()
				var line []byte
				for b.Loop() {
					line = write(line[:0], seen)
				}
			})
		}
	}
}
