package tool

import (
	"regexp"
	"strings"
	"unicode"
)

// The prefixes of tools that are not the caller's own functions.
const (
	BuiltinPrefix = "builtin:"
	MCPPrefix     = "mcp:"
	StoredPrefix  = "stored:"
)

// ReservedPrefix is the one of those prefixes that a name starts with, or "".
func ReservedPrefix(name string) string {
	for _, prefix := range [...]string{BuiltinPrefix, MCPPrefix, StoredPrefix} {
		if strings.HasPrefix(name, prefix) {
			return prefix
		}
	}
	return ""
}

var trailingDate = regexp.MustCompile(`_20\d\d(\d{4}|_\d\d_\d\d)$`)

// Undated is the type of a vendor's tool without the date of its version.
func Undated(kind string) string {
	if !strings.Contains(kind, "_20") {
		return kind
	}
	return trailingDate.ReplaceAllLiteralString(kind, "")
}

// BuiltinName gives every version of a vendor's tool one name.
func BuiltinName(kind string) string {
	return BuiltinPrefix + strings.TrimSuffix(Undated(kind), "_preview")
}

// Canonical turns a vendor's own spelling in a "builtin:" name into the one that requests are read as.
func Canonical(name string) string {
	if kind, isBuiltin := strings.CutPrefix(name, BuiltinPrefix); isBuiltin {
		return BuiltinName(SnakeCase(kind))
	}
	return name
}

// SnakeCase turns googleSearch into google_search.
func SnakeCase(camel string) string {
	var snake strings.Builder
	for i, letter := range camel {
		if i > 0 && unicode.IsUpper(letter) {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(letter))
	}
	return snake.String()
}

// CamelCase turns google_search into googleSearch.
func CamelCase(snake string) string {
	var camel strings.Builder
	startsWord := false
	for _, letter := range snake {
		if startsWord {
			letter = unicode.ToUpper(letter)
		}
		startsWord = letter == '_'
		if !startsWord {
			camel.WriteRune(letter)
		}
	}
	return camel.String()
}

// clientRun are the "builtin:" tools that the caller executes.
var clientRun = map[string]bool{
	"apply_patch": true, "bash": true, "browser_toolset": true, "computer": true, "computer_toolset": true,
	"computer_use": true, "local_shell": true, "memory": true, "shell": true, "text_editor": true, "tool_search": true,
	"video_read": true, "wait": true,
}

// VendorRuns reports whether a tool's calls never leave the vendor, so that it
// can be stopped only at the offer.
func VendorRuns(name string) bool {
	if kind, isBuiltin := strings.CutPrefix(name, BuiltinPrefix); isBuiltin {
		return !clientRun[kind]
	}
	return ReservedPrefix(name) != ""
}

var hostedType = regexp.MustCompile(`^(web_search|web_fetch|code_execution|tool_search_tool_\w+|advisor)_(preview|(preview_)?20[\d_]+)$`)

// IsHostedType reports whether a name is a vendor's own for a version of a
// tool that it runs itself, such as web_search_20250305.
func IsHostedType(name string) bool { return hostedType.MatchString(name) }

// LooksMistyped reports whether a name has curly quotes, outer spaces or an invisible character.
func LooksMistyped(name string) bool {
	isOdd := func(c rune) bool { return !unicode.IsPrint(c) || strings.ContainsRune("“”‘’", c) }
	return strings.ContainsFunc(name, isOdd) || name != strings.TrimSpace(name)
}
