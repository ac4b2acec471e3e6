package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// choices are the values of an enum or a const, in canonical form.
type choices struct {
	values   map[string]bool
	sentence string
}

func newChoices(values ...strictjson.Tree) *choices {
	c := &choices{values: map[string]bool{}, sentence: "must be left out"}
	var lines strings.Builder
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		c.values[string(appendCanonical(nil, value))] = true
		_ = encoder.Encode(value) // it was decoded from JSON
	}
	list := strings.ReplaceAll(strings.TrimSpace(lines.String()), "\n", ", ")
	if len(values) == 1 {
		c.sentence = clip("must be " + list)
	} else if len(values) > 1 {
		c.sentence = clip("must be one of " + list)
	}
	return c
}

func (c *choices) has(value strictjson.Tree) bool {
	if text, isText := value.(string); isText {
		var buffer [64]byte
		return c.values[string(appendCanonicalText(buffer[:0], text))]
	}
	return c.values[string(appendCanonical(nil, value))]
}

// appendCanonical gives two values the same bytes exactly when they are equal.
func appendCanonical(to []byte, value strictjson.Tree) []byte {
	switch value := value.(type) {
	case string:
		return appendCanonicalText(to, value)
	case json.Number:
		exact, _ := new(big.Rat).SetString(string(value))
		to = append(to, '#')
		to = exact.Num().Append(to, 16)
		to = append(to, '/')
		to = exact.Denom().Append(to, 16)
		return append(to, ',')
	case []strictjson.Tree:
		to = append(to, '[')
		for _, item := range value {
			to = appendCanonical(to, item)
		}
		return append(to, ']')
	case object:
		to = append(to, '{')
		for _, key := range slices.Sorted(maps.Keys(value)) {
			to = appendCanonicalText(to, key)
			to = appendCanonical(to, value[key])
		}
		return append(to, '}')
	}
	return fmt.Append(to, value)
}

func appendCanonicalText(to []byte, text string) []byte {
	to = append(to, '"')
	to = strconv.AppendInt(to, int64(len(text)), 10)
	to = append(to, ':')
	return append(to, text...)
}
