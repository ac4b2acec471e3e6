package strictjson

import (
	"iter"
	"strconv"
	"strings"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

// Strings yields every key and string in v, decoded, with its offset in v.Raw.
// Each is valid only until the next.
func (v Value) Strings() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		s := scanner{data: bytesOf(v.Raw)}
		var decoded []byte
		for end := 0; ; {
			start := strings.IndexByte(v.Raw[end:], '"') + end
			if start < end {
				return
			}
			var plain bool
			end, plain = s.quoted(start)
			text := v.Raw[start+1 : end-1]
			if !plain && strings.IndexByte(text, '\\') >= 0 {
				decoded, _ = jsontext.AppendUnquote(decoded[:0], v.Raw[start:end]) // as in unquote
				text = unsafe.String(unsafe.SliceData(decoded), len(decoded))      //nolint:gosec // see above
			}
			if !yield(start, text) {
				return
			}
		}
	}
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Step is a key as a part of a JSON pointer.
func Step(key string) string { return "/" + pointerEscapes.Replace(key) }

// Pointer returns the JSON pointer to the string at an offset from [Value.Strings].
// For a key, that is the pointer to its object.
func (v Value) Pointer(offset int) string {
	type level struct {
		key   string // with its quotes; empty while it is yet to come
		index int    // -1 in an object
	}
	var levels []level
	s := scanner{data: bytesOf(v.Raw)}
	for i := 0; i < offset; i++ {
		switch last := len(levels) - 1; v.Raw[i] {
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
	var pointer strings.Builder
	for _, level := range levels {
		if level.index >= 0 {
			pointer.WriteString("/" + strconv.Itoa(level.index))
		} else if level.key != "" {
			pointer.WriteString(Step(unquote(level.key)))
		}
	}
	return pointer.String()
}
