package sensitive

import (
	"encoding/base64"
	"html"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	placeholderWord = "redacted"
	// maxLayers is how many escapes of escapes are undone.
	maxLayers = 6
	// maxEscape is the length of the longest escape, such as \u{00000072}.
	maxEscape = 12
)

// SpellsPlaceholder reports whether text could become a placeholder where it
// is used. It reads through the escapes of JSON, JavaScript, shells, regular
// expressions, URLs and HTML, through quotes and base64, in any letter case,
// and needs no brackets. Without a kind and a number, "redacted" is only a word,
// unless it is in brackets with one of kinds, which are those that a model may have seen.
func SpellsPlaceholder(text string, kinds []string) bool {
	for range maxLayers {
		if hasBarePlaceholder(text, kinds) || hasBase64Placeholder(text, kinds) {
			return true
		}
		plainer := unescapeLayer(text)
		if plainer == text {
			return false
		}
		text = plainer
	}
	return hasBarePlaceholder(text, kinds)
}

// hasBarePlaceholder looks for redacted:KIND:N, and for a loose copy of it.
func hasBarePlaceholder(text string, kinds []string) bool {
	for at := 0; ; at++ {
		next := strings.IndexByte(text[at:], ':')
		if next < 0 {
			return false
		}
		at += next
		before := text[:at]
		if hasSuffixFold(before, placeholderWord) && !hasSuffixFold(before, "un"+placeholderWord) && isKindAndNumber(before, text[at+1:]) {
			return true
		}
		if opensPlaceholder(before) && isLooseCopy(text[at+1:], kinds) {
			return true
		}
	}
}

// opensPlaceholder reports whether text ends with "[redacted", spaces aside.
func opensPlaceholder(text string) bool {
	text = strings.TrimRight(text, " ")
	if !hasSuffixFold(text, placeholderWord) {
		return false
	}
	text = text[:len(text)-len(placeholderWord)]
	return strings.HasSuffix(strings.TrimRight(text, " "), "[")
}

var (
	// looseKind is a word that ends the placeholder, or that stands before a number or its colon.
	looseKind = regexp.MustCompile(`^\s*([\w-]+)\s*(?:[:\]]|#?\d+\s*\])`)
	// filledKind is a format's verb or a variable in the kind's place, before a number.
	filledKind = regexp.MustCompile(`^\s*[%${][\w%${}]*\s*:\s*\d+\s*\]`)
)

// isLooseCopy reports whether what follows "[redacted:" is a placeholder as a model may write it from memory.
func isLooseCopy(after string, kinds []string) bool {
	after = strings.ToLower(after[:min(len(after), 2*maxKind)])
	if match := looseKind.FindStringSubmatch(after); match != nil {
		return slices.Contains(kinds, match[1])
	}
	return filledKind.MatchString(after)
}

// isKindAndNumber takes digits for a kind only in brackets, since a file's line and column look the same.
func isKindAndNumber(before, after string) bool {
	after = strings.ToLower(after[:min(len(after), maxKind+len(":1"))])
	kind := after[:kindLength(after)]
	number, hasColon := strings.CutPrefix(after[len(kind):], ":")
	if kind == "" || !hasColon || number == "" || number[0] < '0' || number[0] > '9' {
		return false
	}
	return strings.Trim(kind, "0123456789") != "" || hasSuffixFold(before, "["+placeholderWord)
}

// base64Words are "redacted:" at each of the three offsets, with how far each starts into its group of four.
var base64Words = map[string]int{"cmVkYWN0ZWQ6": 0, "JlZGFjdGVkO": 2, "yZWRhY3RlZD": 3}

func hasBase64Placeholder(text string, kinds []string) bool {
	const window = 2 * maxKind
	for word, offset := range base64Words {
		for at := 0; ; at++ {
			next := strings.Index(text[at:], word)
			if next < 0 {
				break
			}
			at += next
			start := max(0, at-offset)
			decoded, _ := base64.StdEncoding.DecodeString(text[start:min(len(text), start+window)]) // it returns what came before an error
			if hasBarePlaceholder(string(decoded), kinds) {
				return true
			}
		}
	}
	return false
}

// unescapeLayer undoes one layer of escapes, and drops the quotes that a shell would.
func unescapeLayer(text string) string {
	const special = `\%&'"$`
	if !strings.ContainsAny(text, special) {
		return text
	}
	out := make([]byte, 0, len(text))
	for {
		at := strings.IndexAny(text, special)
		if at < 0 {
			return string(append(out, text...))
		}
		plain, size := firstEscape(text[at:min(len(text), at+maxEscape)])
		out = append(append(out, text[:at]...), plain...)
		text = text[at+size:]
	}
}

// firstEscape returns what the start of text stands for, and how long it is.
func firstEscape(text string) (plain string, size int) {
	switch text[0] {
	case '\'', '"':
		return "", 1
	case '$':
		if strings.HasPrefix(text, "$'") || strings.HasPrefix(text, `$"`) {
			return "", 2
		}
	case '%':
		if plain, isCode := asciiAt(text, 1, 3, 16); isCode {
			return plain, 3
		}
	case '&':
		if end := strings.IndexByte(text, ';') + 1; end > 0 {
			if plain := html.UnescapeString(text[:end]); len(plain) == 1 {
				return plain, end
			}
		}
	default:
		return backslashEscape(text)
	}
	return text[:1], 1
}

// backslashEscape drops a backslash that starts no code, as shells and regular expressions do.
func backslashEscape(text string) (plain string, size int) {
	if len(text) == 1 {
		return "", 1
	}
	start := 2
	var end int
	switch text[1] {
	case '\\':
		return `\`, 2
	case '\n':
		return "", 2
	case 'x':
		end = len(`\x72`)
	case 'u':
		end = len(`\u0072`)
	case 'U':
		end = len(`\U00000072`)
	case '0', '1':
		return octalEscape(text)
	default:
		return "", 1
	}
	size = end
	if strings.HasPrefix(text[2:], "{") {
		start++
		end = strings.IndexByte(text, '}')
		size = end + 1
	}
	if plain, isCode := asciiAt(text, start, end, 16); isCode {
		return plain, size
	}
	return "", 1
}

// octalEscape reads \162, and the \0162 of echo.
func octalEscape(text string) (plain string, size int) {
	if plain, isCode := asciiAt(text, 1, len(`\0162`), 8); isCode && strings.HasPrefix(text, `\01`) {
		return plain, len(`\0162`)
	}
	if plain, isCode := asciiAt(text, 1, len(`\162`), 8); isCode {
		return plain, len(`\162`)
	}
	return " ", 1 // a reference to a group
}

// asciiAt returns the character whose code is text[start:end].
func asciiAt(text string, start, end, base int) (plain string, isCode bool) {
	if end <= start || end > len(text) {
		return "", false
	}
	code, err := strconv.ParseUint(text[start:end], base, 8)
	if err != nil || code >= utf8.RuneSelf {
		return "", false
	}
	return string(rune(code)), true
}
