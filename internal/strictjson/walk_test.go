package strictjson_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"toolgate.example/toolgate/internal/strictjson"
)

func TestPlacesGiveTheWayToEachKeyStringAndNumber(t *testing.T) {
	value, err := strictjson.ParseLenient(`{"a":[{}, "x\n", [true, -1e3], {"\u0062":"{["}], "c":-Infinity}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for place := range value.PlacesWithNumbers() {
		way := ""
		for _, level := range place.Levels {
			way += fmt.Sprintf("%s:%d ", level.Key, level.Index)
		}
		got = append(got, fmt.Sprintf("%s%q %t", way, place.Text(), place.IsKey))
	}
	want := []string{
		`a:-1 "a" true`, `a:-1 :1 "x\n" false`, `a:-1 :2 :1 "-1e3" false`,
		`a:-1 :3 b:-1 "b" true`, `a:-1 :3 b:-1 "{[" false`, `c:-1 "c" true`, `c:-1 "-Infinity" false`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAPlacesTextIsTheLibrarysAndMapsBack(t *testing.T) {
	pieces := []string{"a", "u", "é", "🙂", `\n`, `\\`, `\"`, `\/`, `\b`, `\f`, `\r`, `\t`, `\u0041`, `\u00E9`, `\u65e5`, `\ud83d`, `\ude42`, `\ufffd`, "\xff"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		raw := `"`
		for range random.IntN(8) {
			raw += pieces[random.IntN(len(pieces))]
		}
		value, err := strictjson.ParseLenient(raw + `!"`)
		if err != nil {
			t.Fatal(err)
		}
		for place := range value.Places() {
			offsets := place.Offsets()
			text := place.Text()
			if string([]rune(text)) != string([]rune(value.Text())) || offsets.Seek(len(text)-1) != len(raw) {
				t.Fatalf("%q became %q, and not %q", raw, text, value.Text())
			}
		}
	}
}
