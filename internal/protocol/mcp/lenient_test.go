package mcp

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/protocol/wire"
)

// oddValue writes a value that Python's parser takes.
func oddValue(dice *rand.Rand, depth int) string {
	leaves := []string{
		"NaN", "Infinity", "-Infinity", "1.5e3", "null", "true", `"NaN"`, `"a\\"`, `"\"}]"`, "\"\xff\xe2\"", "\"\t\"", `"/#'"`,
		strings.Repeat(`{"a":[`, 200) + `"]",NaN` + strings.Repeat("]}", 200),
		strings.Repeat("[", keptDepth) + "1" + strings.Repeat("]", keptDepth),
	}
	switch roll := dice.IntN(4); {
	case depth == 0 || roll < 2:
		return leaves[dice.IntN(len(leaves))]
	case roll == 2:
		return "[ " + oddValue(dice, depth-1) + " , " + oddValue(dice, depth-1) + "]"
	default:
		return `{"tools":` + oddValue(dice, depth-1) + `,"name" : ` + oddValue(dice, depth-1) + "}"
	}
}

func TestOddValuesMoveNoBounds(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var entries []string
		for range 1 + dice.IntN(3) {
			entries = append(entries, `{"before":`+oddValue(dice, 3)+`,"name":"t","after":`+oddValue(dice, 3)+"}")
		}
		text := `{"a":` + oddValue(dice, 2) + `,"result":{"b":` + oddValue(dice, 2) + `,"tools":[` + strings.Join(entries, ",") + `]},"id":7}`
		messages, _, err := ReadMessages(text)
		if err != nil || len(messages) != 1 || messages[0].ID != "7" {
			t.Fatalf("%q: got %d messages, %v", text, len(messages), err)
		}
		m := &messages[0]
		var found []string
		for _, entry := range m.Tools.Objects() {
			found = append(found, m.original(entry))
		}
		if !slices.Equal(found, entries) || m.withLists(map[string]string{"tools": wire.Array(entries...)}) != text {
			t.Fatalf("%q: found %q", text, found)
		}
	}
}
