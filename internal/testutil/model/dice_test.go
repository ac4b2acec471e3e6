package model_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf16"
)

// JSON values. A member that is nil is left out.
type (
	object map[string]any
	list   []any
)

type dice struct{ *rand.Rand }

func seeded(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 0))} }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// some returns n different items, in any order.
func some[T any](d dice, from []T, n int) (items []T) {
	for _, i := range d.Perm(len(from))[:n] {
		items = append(items, from[i])
	}
	return items
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func only(condition bool, value any) any { return either(condition, value, nil) }

func each[T any](items []T, convert func(T) any) list {
	values := list{}
	for _, item := range items {
		values = append(values, convert(item))
	}
	return values
}

func (o object) MarshalJSON() ([]byte, error) {
	members := maps.Clone(map[string]any(o))
	maps.DeleteFunc(members, func(_ string, value any) bool { return value == nil })
	return json.Marshal(members)
}

func plain(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// respell writes the value with its keys shuffled, odd spacing and needless escapes.
func (d dice) respell(value any) string {
	var parts []string
	var text string
	switch value := value.(type) {
	case object:
		for _, key := range some(d, slices.Sorted(maps.Keys(value)), len(value)) {
			if value[key] != nil {
				parts = append(parts, d.respell(key)+":"+d.respell(value[key]))
			}
		}
		text = "{" + strings.Join(parts, ",") + "}"
	case list:
		for _, item := range value {
			parts = append(parts, d.respell(item))
		}
		text = "[" + strings.Join(parts, ",") + "]"
	case string:
		for _, c := range value {
			if c >= ' ' && c != '"' && c != '\\' && !d.oneIn(4) {
				parts = append(parts, either(c == '/' && d.oneIn(2), `\/`, string(c)))
				continue
			}
			for _, unit := range utf16.AppendRune(nil, c) {
				parts = append(parts, fmt.Sprintf(pick(d, `\u%04x`, `\u%04X`), unit))
			}
		}
		text = `"` + strings.Join(parts, "") + `"`
	default:
		text = plain(value)
	}
	return pick(d, "", " ", "\r\n\t") + text + pick(d, "", "\n")
}
