package sensitive

import "strings"

// maxQuote bounds a quote, whose backslashes double at each level.
const maxQuote = 256

var (
	inNumberList = newCharset(digits + "[,.- \t\r\n→")
	quoteEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
)

// isJSONNumber is true for a bare number that is a member's value, or in a list of numbers.
func isJSONNumber(text string, start, end int) bool {
	isAlone := isOneOf(byteAt(text, start-1), ":[, \t\n") && isOneOf(byteAt(text, nextWord(text, end)), ",}]\x00")
	if !isAlone || !digit.all(text[start:end]) {
		return false
	}
	lead := inNumberList.start(text, start, maxValue/8)
	gap := strings.TrimSpace(text[lead:start])
	if gap != "" && gap[0] != '[' {
		return false
	}
	if lead == 0 {
		return gap != ""
	}
	keyEnd := blank.start(text, lead-1, maxName) - 1
	// After one of these the quote opens a string, or is of a deeper level.
	return text[lead-1] == ':' && byteAt(text, keyEnd) == '"' && !isOneOf(byteAt(text, keyEnd-1), "\\:,[{ \x00")
}

// EscapeQuote spells a match's Quote for one more level of JSON string around it.
func EscapeQuote(mark string) string {
	if len(mark) >= maxQuote {
		return ""
	}
	return quoteEscaper.Replace(mark)
}

// outerQuote picks the quote of the outermost level at which a number is bare.
func outerQuote(a, b string) string {
	if a == "" || (b != "" && len(b) < len(a)) {
		return b
	}
	return a
}
