package sensitive

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	inSelector = newCharset(alphanumeric + "-_.#>")
	fieldWords = strings.Fields("password passwd pwd input field login")
)

// isTranslation is true for a form's label in any language: a question, or a word outside ASCII.
func isTranslation(value string) bool {
	label := strings.TrimSuffix(value, "?")
	isLabel := len(label) < len(value) || utf8.RuneCountInString(label) < len(label)
	return isLabel && !strings.ContainsFunc(label, func(char rune) bool {
		isPunctuation := char >= utf8.RuneSelf && !unicode.IsDigit(char)
		return !unicode.IsLetter(char) && !isPunctuation && char != '-' && char != '\''
	})
}

// isSelector is true for the CSS selector of a form's field.
func isSelector(value string) bool {
	end := inSelector.end(value, 0, len(value))
	if end < len(value) {
		attribute := lower.end(value, end+1, maxName)
		return value[end] == '[' && attribute > end+2 && strings.Contains(value, "=") && strings.HasSuffix(value, "]")
	}
	isMarked := isOneOf(value[0], "#.") || strings.HasPrefix(value, "input#") || strings.HasPrefix(value, "input.")
	return isMarked && digit.count(value) <= 1 && containsAny(value, fieldWords)
}

// isChainAddress is true for an Ethereum address, which is public. A private key is longer.
func isChainAddress(value string) bool {
	return len(value) == 42 && strings.HasPrefix(value, "0x") && hex.all(value[2:])
}
