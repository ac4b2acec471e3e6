package dialect

import (
	"strings"
	"unicode"
)

// ReservedPrefix is the start of a name that is not one of the caller's own functions, or "".
func ReservedPrefix(name string) string {
	for _, prefix := range [...]string{BuiltinPrefix, MCPPrefix, StoredPrefix} {
		if strings.HasPrefix(name, prefix) {
			return prefix
		}
	}
	return ""
}

// LooksMistyped reports whether a name has curly quotes, outer spaces or an invisible character. A pack takes none.
func LooksMistyped(name string) bool {
	isOdd := func(c rune) bool { return !unicode.IsPrint(c) || strings.ContainsRune("“”‘’", c) }
	return strings.ContainsFunc(name, isOdd) || name != strings.TrimSpace(name)
}
