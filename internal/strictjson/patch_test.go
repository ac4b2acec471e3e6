package strictjson

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"
)

func TestAPatchKeepsEveryOtherByte(t *testing.T) {
	const text = "{ \"a\" : [ 1.0 ,\n\t\"\\u0062\" , {\"x\":1e3} ] , \"k\\u002fy\":null }"
	for pointer, want := range map[string]string{
		"/a/0":    "{ \"a\" : [ \"\\u0062\" , {\"x\":1e3} ] , \"k\\u002fy\":null }",
		"/a/1":    "{ \"a\" : [ 1.0 , {\"x\":1e3} ] , \"k\\u002fy\":null }",
		"/a/2/x":  "{ \"a\" : [ 1.0 ,\n\t\"\\u0062\" , {} ] , \"k\\u002fy\":null }",
		"/k~1y":   "{ \"a\" : [ 1.0 ,\n\t\"\\u0062\" , {\"x\":1e3} ] }",
		"/absent": text,
		"/a/0/0":  text,
	} {
		value, err := ParseString(text)
		if err != nil {
			t.Fatal(err)
		}
		var patch Patch
		patch.At(pointer).Remove = true
		if got := string(value.Patched(&patch)); got != want {
			t.Errorf("without %s: got %q, want %q", pointer, got, want)
		}
	}
}

// randomChange makes a value, what it should become, and the patch between them.
func randomChange(random *rand.Rand, depth int, patch *Patch) (before, after any) {
	if depth == 0 || random.IntN(4) == 0 {
		before = []any{"a,]}\"", 1.5, nil, true}[random.IntN(4)]
		if random.IntN(4) == 0 {
			patch.Replace = `{"new":[]}`
			return before, map[string]any{"new": []any{}}
		}
		return before, before
	}
	objects := [2]map[string]any{{}, {}}
	arrays := [2][]any{{}, {}}
	for i := range random.IntN(4) {
		step := strconv.Itoa(i)
		was, becomes := randomChange(random, depth-1, patch.Child(step))
		objects[0][step] = was
		arrays[0] = append(arrays[0], was)
		patch.Child(step).Remove = random.IntN(3) == 0
		if !patch.Removes(step) {
			objects[1][step] = becomes
			arrays[1] = append(arrays[1], becomes)
		}
	}
	if random.IntN(2) == 0 {
		return objects[0], objects[1]
	}
	return arrays[0], arrays[1]
}

func TestAPatchDoesWhatTheSameChangesDoToATree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var patch Patch
		before, want := randomChange(random, 4, &patch)
		text, _ := json.MarshalIndent(before, "", " ")
		if random.IntN(2) == 0 {
			text, _ = json.Marshal(before)
		}
		value, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		var got any
		patched := value.Patched(&patch)
		if err := json.Unmarshal(patched, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s became %s (%v), want %v", text, patched, err, want)
		}
	}
}
