package redact

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

// A text is clean only under its own key, and for its own detector.
func TestARememberedTextHidesNoFinding(t *testing.T) {
	secrets := secretsRedactor(t).detector
	emails, err := sensitive.New(sensitive.Options{Detect: []string{sensitive.Email}})
	if err != nil {
		t.Fatal(err)
	}
	detectors := []*sensitive.Detector{secrets, emails, sensitive.Union(secrets, emails), sensitive.Union(emails, secrets)}
	keys := []string{"title", "password"}
	texts := []string{"Nothing stands here that is worth hiding, %d", "Write to ann%d@shop.example.org, and then wait", "qT7vLm2xRb9KwZc4HnYd8FsJp3GuAe6%d"}
	random := rand.New(rand.NewPCG(1, 2))
	found := 0
	for range 2000 {
		detector := detectors[random.IntN(len(detectors))]
		key := keys[random.IntN(len(keys))]
		text := fmt.Sprintf(texts[random.IntN(len(texts))], 10+random.IntN(20))
		body, _ := strictjson.ParseString(fmt.Sprintf(`{"messages":[{"content":[{"type":"tool_use","input":{%q:%q}}]}]}`, key, text))
		got, err := New(detector).Request(t.Context(), body)
		if want := len(detector.FindUnder(key, text)); err != nil || len(got) != want {
			t.Fatalf("%s: %d findings and %v, want %d", body.Raw, len(got), err, want)
		}
		found += len(got)
	}
	if found == 0 {
		t.Error("nothing was ever found")
	}
}
