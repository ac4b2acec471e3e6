package strictjson

import (
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Strings yields every key and string in v, decoded, with its offset in v.Raw.
// Each is valid only until the next.
func (v Value) Strings() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		s := scanner{data: bytesOf(v.Raw)}
		var decoded []byte
		end := 0
		for {
			gap := strings.IndexByte(v.Raw[end:], '"')
			if gap < 0 {
				return
			}
			start := end + gap
			var plain bool
			end, plain = s.quoted(start)
			text := v.Raw[start+1 : end-1]
			if !plain && strings.IndexByte(text, '\\') >= 0 {
				decoded, _ = jsontext.AppendUnquote(decoded[:0], v.Raw[start:end]) // as in unquote
				text = stringOf(decoded)
			}
			if !yield(start, text) {
				return
			}
		}
	}
}
