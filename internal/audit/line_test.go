package audit

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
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

func TestASpanNamesARemoteServerByItsHost(t *testing.T) {
	if got := spanNames([]string{"a/b", "mcp:https://me:hush@a.test/s/hush/mcp?hush"}); !reflect.DeepEqual(got, []string{"a/b", "mcp:https://…@a.test"}) {
		t.Errorf("got %q", got)
	}
}
