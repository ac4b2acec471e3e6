package wire

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestProgressIsCompleteExactlyWhereAnObjectIsValid(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	marks := []string{`"`, `\`, "{", "}", "[", "]", " ", "é", "\n"}
	for range 500 {
		var text strings.Builder
		for range r.IntN(8) {
			text.WriteString(marks[r.IntN(len(marks))])
		}
		object, err := json.Marshal(map[string][]map[string]string{text.String(): {{"q": text.String()}, {}}})
		if err != nil {
			t.Fatal(err)
		}
		var progress jsonProgress
		for end := 0; end < len(object); {
			start := end
			end = min(len(object), end+r.IntN(4))
			progress.scan(string(object[start:end]))
			if progress.isClosedObject() != json.Valid(object[:end]) {
				t.Fatalf("%s is taken for complete: %t", object[:end], progress.isClosedObject())
			}
		}
	}
}
