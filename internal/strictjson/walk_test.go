package strictjson_test

import (
	"fmt"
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
