package sensitive

import "strings"

const (
	minGenerated = 10
	maxGenerated = 128
)

var (
	sign      = newCharset("!\"#$%&'()*+,:;<=>?@[\\]^`{|}~")
	printable = newCharset(alphanumeric + "-_./!\"#$%&'()*+,:;<=>?@[\\]^`{|}~")
	// programSigns stand in URLs, regular expressions and elisions, and seldom come by chance.
	programSigns = []string{"://", "a-z", "0-9", "...", "***", "&lt;", "&#x"}
)

// generated finds a password manager's value that fills the rest of a line, where no sign ends it.
func (a *assignment) generated() span {
	text := a.text
	end := printable.end(text, a.value, maxGenerated)
	value := text[a.value:end]
	isSetting := a.separator == ":" || (a.separator == "=" && (a.value == a.end+1 || isInSection(text, a.start)))
	if !isSetting || (!a.isEntry && !startsSetting(text, a.start)) || !endsLine(text, end) {
		return span{}
	}
	isQuoted := value != "" && quote[value[0]] && strings.Contains(value[1:], value[:1])
	leavesString := holdsAny(value, []string{`\n`, `\r`, `",`, `"}`, `"]`})
	if isQuoted || leavesString || !isGenerated(value, a.role) {
		return span{}
	}
	return span{start: a.value, end: end, kind: a.role.kind(), isGeneral: true}
}

// startsSetting is true for a name that starts a line, or follows an export that does.
func startsSetting(text string, at int) bool {
	return startsLine(text, len(strings.TrimSuffix(text[:at], "export ")))
}

// isGenerated is true for a jumble of letters and signs, which may look like code in any one place.
func isGenerated(value string, r role) bool {
	if (r != password && r != secret) || len(value) < minGenerated || !printable.all(value) {
		return false
	}
	value = strings.TrimRight(value, ",;")
	if sign.count(value) == 0 || upper.count(value) == 0 || lower.count(value) == 0 {
		return false
	}
	isHash := value[0] == '$' && strings.Count(value, "$") >= 3
	if isHash || isClosed(value) || holdsAny(value, programSigns) || hasWords(value) {
		return false
	}
	changes := 0
	for _, class := range []*charset{lower, upper, digit, sign} {
		for i := range len(value) {
			if class[value[i]] && !class[byteAt(value, i-1)] {
				changes++
			}
		}
	}
	return changes*5 >= len(value)*2
}

// hasWords is true where runs of four letters of one case make up half of a value, as they do in code.
func hasWords(value string) bool {
	inWords := 0
	for at := 0; at < len(value); {
		end := max(lower.end(value, at, len(value)), upper.end(value, at, len(value)), at+1)
		if end-at >= 4 {
			inWords += end - at
		}
		at = end
	}
	return inWords*2 >= alnum.count(value) && inWords >= 6
}

// isClosed is true for a whole call, index, type or template's field.
func isClosed(value string) bool {
	for _, opening := range []string{"${", "{{"} {
		if _, rest, found := strings.Cut(value, opening); found && strings.Contains(rest, "}") {
			return true
		}
	}
	value = strings.TrimRight(value, "!?")
	next := byteAt(value, dotted.end(value, 0, len(value)))
	if !isOneOf(next, "([{<$#%&*?:") || !isOneOf(byteAt(value, len(value)-1), ")]}>") {
		return false
	}
	for _, pair := range []string{"()", "[]", "{}", "<>"} {
		if strings.Count(value, pair[:1]) != strings.Count(value, pair[1:]) {
			return false
		}
	}
	return true
}
