package sensitive

import (
	"encoding/json"
	"maps"
	"testing"

	"toolgate.example/toolgate/internal/testutil/corpus"
)

// collect notes the kind of each distinct value in the strings and keys of a JSON value.
func collect(d *Detector, kinds map[string]string, key string, value any) {
	switch value := value.(type) {
	case string:
		for _, match := range d.FindUnder(key, value) {
			kinds[match.Value] = match.Kind
		}
	case []any:
		for _, item := range value {
			collect(d, kinds, key, item)
		}
	case map[string]any:
		for name, member := range value {
			collect(d, kinds, "", name)
			collect(d, kinds, name, member)
		}
	}
}

func TestRecordedTrafficHasOnlyItsRealSecrets(t *testing.T) {
	d := detector(t, Secrets)
	var requests []json.RawMessage
	for _, exchange := range corpus.Traffic(t) {
		requests = append(requests, json.RawMessage(exchange.Request))
	}
	runs, _ := corpus.Runs(t)
	for _, c := range []struct {
		name    string
		records any
		want    map[string]int // distinct values by kind
	}{
		{"requests", requests, map[string]int{}},
		{"runs", runs, map[string]int{"password": 1}}, // which a user asks the agent to set
		{"calls", corpus.JudgedCalls(t), map[string]int{}},
		{"definitions", corpus.Definitions(t), map[string]int{}},
	} {
		encoded, err := json.Marshal(c.records)
		if err != nil {
			t.Fatal(err)
		}
		var records any
		if err := json.Unmarshal(encoded, &records); err != nil {
			t.Fatal(err)
		}
		kinds := map[string]string{}
		collect(d, kinds, "", records)
		got := map[string]int{}
		for _, kind := range kinds {
			got[kind]++
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v: %.60q", c.name, got, c.want, kinds)
		}
	}
}
