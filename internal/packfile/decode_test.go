package packfile_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/packfile"
)

type entry struct {
	Name packfile.At[string] `key:"name" is:"required,short"`
	Mode string              `key:"mode" enum:"enforce,shadow"`
}

type settings struct {
	Position packfile.Position
	Written  []packfile.At[string]
	Version  string                `key:"version" about:"Any text."`
	Enabled  bool                  `key:"enabled"`
	Count    packfile.At[int]      `key:"count"`
	Wait     time.Duration         `key:"wait"`
	Scopes   []packfile.At[string] `key:"scopes" is:"lone"`
	Tools    []entry               `key:"tools"`
	Limits   packfile.Map[int]     `key:"limits"`
	Owner    *entry                `key:"owner"`
	Extra    packfile.Node         `key:"extra"`
}

func decode(t *testing.T, text string) (settings, string) {
	t.Helper()
	file := open(t, text)
	var s settings
	packfile.Decode(file, file.Root, "the pack", &s)
	return s, problems(file)
}

func TestDecodeFillsEveryKindOfSetting(t *testing.T) {
	s, faults := decode(t, `version: 1.10
enabled: "Yes"
count: '3'
wait: 90s
scopes: read
tools: [a, {name: b, mode: shadow}]
limits: {z: 1, a: 2}
extra: {any: [thing]}`)
	if faults != "" {
		t.Fatal(faults)
	}
	for name, pair := range map[string][2]any{
		"text as written":   {s.Version, "1.10"},
		"boolean":           {s.Enabled, true},
		"number":            {s.Count.Or(9), 3},
		"position":          {s.Count.Position.Rule(), "p.yaml:3"},
		"duration":          {s.Wait, 90 * time.Second},
		"lone entry":        {fmt.Sprint(packfile.Values(s.Scopes)), "[read]"},
		"short form":        {s.Tools[0].Name.Value, "a"},
		"long form":         {s.Tools[1].Mode, "shadow"},
		"order of a map":    {s.Limits[0].Key.Value + s.Limits[1].Key.Value, "za"},
		"absent pointer":    {s.Owner == nil, true},
		"node":              {string(s.Extra.JSON()), `{"any":["thing"]}`},
		"written keys":      {len(s.Written), 8},
		"struct's position": {s.Position.Line, 1},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestAKeyWithNothingAfterItIsEmpty(t *testing.T) {
	s, faults := decode(t, "tools:\nlimits:\n")
	if faults != "" || s.Tools != nil || s.Limits != nil {
		t.Errorf("got %+v, %s", s, faults)
	}
}

func TestDecodeReportsEveryProblem(t *testing.T) {
	s, got := decode(t, `version: [1]
enabled: maybe
count: -1
wait: 2d
tools: [{nmae: a}, {mode: shadwo}]
limits: 5
zzz: 1`)
	want := `1:1: version must be text, found a list
2:10: enabled must be true or false, found "maybe"
3:8: count must be a whole number, 0 or more, found "-1"
4:7: wait must be a duration such as 30s, 15m or 24h, found "2d"; days are no unit, so write 48h for 2d
5:10: unknown key "nmae"; did you mean "name"?
5:27: unknown mode "shadwo"; did you mean "shadow"?
5:20: an entry of tools needs the key "name"
6:9: limits must be a mapping, found a single value
7:1: unknown key "zzz"; use one of: version, enabled, count, wait, scopes, tools, limits, owner, extra`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if s.Count.Or(9) != 9 {
		t.Errorf("an invalid value counts as set: %v", s.Count)
	}
}

func TestClosest(t *testing.T) {
	choices := []string{"mode", "message", "declared_tools"}
	for word, want := range map[string]string{
		"MODE": "mode", "mesage": "message", "declaredTools": "declared_tools", "x": "", strings.Repeat("mode", 1000): "",
	} {
		if got := packfile.Closest(word, choices); got != want {
			t.Errorf("%.20s: got %q, want %q", word, got, want)
		}
	}
}

func TestSchemaOfDescribesWhatDecodeTakes(t *testing.T) {
	const text = `"type":["string","number","boolean"]`
	properties := packfile.SchemaOf[settings]().Properties
	for key, want := range map[string]string{
		"version": `{"description":"Any text.",` + text + `}`,
		"count":   `{"type":["integer"],"minimum":0}`,
		"scopes":  `{"type":["array","string"],"items":{` + text + `}}`,
		"limits":  `{"type":["object","null"],"additionalProperties":{"type":["integer"],"minimum":0}}`,
		"extra":   `{}`,
		"owner": `{"type":["object","null","string","number","boolean"],"required":["name"],` +
			`"properties":{"mode":{"enum":["enforce","shadow"]},"name":{` + text + `}},"additionalProperties":false}`,
	} {
		if got, _ := json.Marshal(properties[key]); string(got) != want {
			t.Errorf("%s: got %s, want %s", key, got, want)
		}
	}
}
