package strictjson

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Get returns an object's member by its ASCII key. It fails if the key comes
// twice or in another letter case, because servers disagree on both: most
// take the last of two keys, some the first, and Go's ignore case.
func (v Value) Get(key string) (Value, error) {
	var found Value
	if o := v.outline; o != nil && v.IsObject() {
		if o.nodes[v.index].keys&keyBit(key) == 0 {
			return found, nil
		}
		for i, end := v.index+1, o.nodes[v.index].next; i < end; i = o.nodes[i].next {
			n := &o.nodes[i]
			if n.plainKey && int(n.keyEnd-n.keyStart) != len(key)+2 {
				continue
			}
			if name := o.key(n); name == key || SameKey(name, key) {
				if name != key || found.Raw != "" {
					return Value{}, ambiguousKey(name, key)
				}
				found = o.at(i)
			}
		}
		return found, nil
	}
	return v.search(key)
}

func (v Value) search(key string) (found Value, err error) {
	for name, value := range v.Members() {
		if SameKey(name, key) {
			if name != key || found.Raw != "" {
				return Value{}, ambiguousKey(name, key)
			}
			found = value
		}
	}
	return found, nil
}

func ambiguousKey(name, key string) error {
	if name == key {
		return fmt.Errorf("%w: the key %.80q comes twice in one object; send it once", ErrAmbiguous, key)
	}
	return fmt.Errorf("%w: some servers read the key %.80q as %.80q; spell it that way", ErrAmbiguous, name, key)
}

// SameKey reports whether a server that ignores case could take a for b.
func SameKey(a, b string) bool {
	for a != "" && b != "" {
		x, xSize := utf8.DecodeRuneInString(a)
		y, ySize := utf8.DecodeRuneInString(b)
		if x != y && foldRune(x) != foldRune(y) {
			return false
		}
		a = a[xSize:]
		b = b[ySize:]
	}
	return a == b
}

// Fold gives the same text for any two keys that [SameKey] accepts.
func Fold(key string) string {
	for _, c := range []byte(key) {
		if c >= utf8.RuneSelf || c-'A' < 26 {
			return strings.Map(foldRune, key)
		}
	}
	return key
}

// foldRune goes through upper case, which joins "ſ" to "s" as Go does, and
// "ı" to "i" as Java and .NET do.
func foldRune(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }
