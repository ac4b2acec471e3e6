package strictjson

import (
	"strconv"
	"strings"
)

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Step is a key as a part of a JSON pointer.
func Step(key string) string { return "/" + pointerEscapes.Replace(key) }

// Pointer returns the JSON pointer to the string at an offset from [Value.Strings].
// For a key, that is the pointer to its object.
func (v Value) Pointer(offset int) string {
	var pointer strings.Builder
	for _, level := range v.levelsAt(offset) {
		if level.index >= 0 {
			pointer.WriteString("/" + strconv.Itoa(level.index))
		} else if level.key != "" {
			pointer.WriteString(Step(unquote(level.key)))
		}
	}
	return pointer.String()
}

// A level is an open object or array, and the member or item that is being read in it.
type level struct {
	key   string // with its quotes; empty while it is yet to come
	index int    // -1 in an object
}

// levelsAt returns what is open at an offset, outermost first.
func (v Value) levelsAt(offset int) []level {
	var levels []level
	s := scanner{data: bytesOf(v.Raw)}
	for i := 0; i < offset; i++ {
		last := len(levels) - 1
		switch v.Raw[i] {
		case '{':
			levels = append(levels, level{index: -1})
		case '[':
			levels = append(levels, level{})
		case '}', ']':
			levels = levels[:last]
		case ',':
			levels[last].key = ""
			if levels[last].index >= 0 {
				levels[last].index++
			}
		case '"':
			end, _ := s.quoted(i)
			if levels[last].key == "" {
				levels[last].key = v.Raw[i:end]
			}
			i = end - 1
		}
	}
	return levels
}
