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
	o := v.outline
	if o == nil || !v.IsObject() {
		return v.search(key)
	}
	object := &o.nodes[v.index]
	if object.keys&keyBit(key) == 0 {
		return Value{}, nil
	}
	var found Value
	for i := v.index + 1; i < object.next; i = o.nodes[i].next {
		member := &o.nodes[i]
		if member.plainKey && int(member.keyEnd-member.keyStart) != len(key)+len(`""`) {
			continue
		}
		name := o.key(member)
		if name != key && !SameKey(name, key) {
			continue
		}
		if name != key || found.Raw != "" {
			return Value{}, ambiguousKey(name, key)
		}
		found = o.at(i)
	}
	return found, nil
}

// search is [Value.Get] for a value that the outline does not cover.
func (v Value) search(key string) (Value, error) {
	var found Value
	for name, value := range v.Members() {
		if !SameKey(name, key) {
			continue
		}
		if name != key || found.Raw != "" {
			return Value{}, ambiguousKey(name, key)
		}
		found = value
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
		if c >= utf8.RuneSelf || ('A' <= c && c <= 'Z') {
			return strings.Map(foldRune, key)
		}
	}
	return key
}

// foldRune goes through upper case, which joins "ſ" to "s" as Go does, and
// "ı" to "i" as Java and .NET do.
func foldRune(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }
