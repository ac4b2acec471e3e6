package policy

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"

	"toolgate.example/toolgate/internal/sample"
)

func TestATicketIsWrittenAsReflectionWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		issued := sample.Of[ticket](r, 5)
		plain, _ := json.Marshal(issued)
		var got, want ticket
		if err := json.Unmarshal(issued.appendJSON(nil), &got); err != nil || json.Unmarshal(plain, &want) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%v\ngot  %s\nwant %s", err, issued.appendJSON(nil), plain)
		}
	}
}
