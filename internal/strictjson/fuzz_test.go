package strictjson

import (
	"errors"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

func FuzzParse(f *testing.F) {
	for g, i := newGenerator(9), 0; i < 30; i++ {
		f.Add([]byte(g.text()))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		root, err := Parse(data)
		if want := utf8.Valid(data) && jsontext.Value(data).IsValid(lenient...); (err == nil) != want && !errors.Is(err, ErrTooLarge) {
			t.Fatalf("got %v, want valid = %v", err, want)
		}
		// The outline must show what a walk without it does.
		for pending := []Value{root}; err == nil && len(pending) > 0; pending = pending[1:] {
			outlined, children := view(pending[0])
			if walked, _ := view(Value{Raw: pending[0].Raw}); !slices.Equal(outlined, walked) {
				t.Fatalf("%q, and without the outline %q", outlined, walked)
			}
			pending = append(pending, children...)
		}
		for offset := range root.Strings() {
			root.Pointer(offset)
		}
	})
}
