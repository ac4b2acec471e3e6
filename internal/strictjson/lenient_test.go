package strictjson

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func looseText(random *rand.Rand, depth int) string {
	scalars := []string{"NaN", "Infinity", "-Infinity", "\"a\xff\"", `"]}\""`, "1e3", "null"}
	if depth == 0 || random.IntN(4) == 0 {
		return scalars[random.IntN(len(scalars))]
	}
	children := make([]string, random.IntN(4))
	for i := range children {
		children[i] = looseText(random, depth-1)
	}
	if random.IntN(2) == 0 || len(children) == 0 {
		return "[" + strings.Join(children, ",") + "]"
	}
	return `{"k":` + strings.Join(children, `,"k":`) + "}"
}

// rewritten puts a value together again from its children.
func rewritten(v Value) string {
	var children []string
	switch {
	case v.IsObject():
		for key, member := range v.Indexed().Members() {
			children = append(children, Quote(key)+":"+rewritten(member))
		}
		return "{" + strings.Join(children, ",") + "}"
	case v.IsArray():
		for _, element := range v.Elements() {
			children = append(children, rewritten(element))
		}
		return "[" + strings.Join(children, ",") + "]"
	default:
		return v.Raw
	}
}

func TestWalkingLooseJSONLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var parser Parser
	for range 2000 {
		text := looseText(random, 8)
		value, err := parser.ParseLenient(text)
		if err != nil || rewritten(value) != text {
			t.Fatalf("%q is read as %q (%v)", text, rewritten(value), err)
		}
		if _, err := ParseString(text); parser.WasLoose() != (err != nil) {
			t.Fatalf("%q: loose is %v, and the strict pass says %v", text, parser.WasLoose(), err)
		}
	}
}
