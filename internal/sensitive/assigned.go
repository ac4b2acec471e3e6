package sensitive

import "strings"

// maxValue is the longest value that is found by its name alone.
const maxValue = 8192

var (
	afterName  = newCharset("\"'`] \t")
	afterEntry = newCharset("\"', \t")
	// lineLead is what may stand before a name that starts a line, with a tool's line number.
	lineLead   = newCharset(" \t-+#|:" + digits + "→")
	separators = []string{":=", "=>", "?=", "=", ":"}
)

// An assignment is a name with a role, and the place of its value.
type assignment struct {
	text       string
	start, end int // of the name
	role       role
	separator  string
	value      int
	isEntry    bool // of a list, with the name in one field and the value in the next
}

// assignedAt finds the value that is given to a name with a secret's word in it.
func assignedAt(text string, at int) span {
	a := assignment{text: text, end: dotted.end(text, at, maxName)}
	if dotted[byteAt(text, a.end)] {
		return span{}
	}
	a.start = min(at, afterColour(text, dotted.start(text, at, maxName)))
	if !a.readSeparator() {
		return a.stated()
	}
	a.role = roleOf(text[a.start:a.end])
	if a.role == ordinary {
		return span{}
	}
	if found := a.generated(); found.end > 0 {
		return found
	}
	start := a.value
	if isOneOf(byteAt(text, start), "bru") && quote[byteAt(text, start+1)] {
		start++ // one of Python's kinds of string
	}
	switch {
	case a.separator == ":" && isBlockStart(text, start):
		return a.block()
	case a.role == authorization:
		return credentialsAt(text, afterName.end(text, start, 2))
	case quote[byteAt(text, start)]:
		return a.quoted(start)
	}
	return a.bare()
}

// readSeparator finds where the value starts, if the name is given one.
func (a *assignment) readSeparator() bool {
	text := a.text
	at := afterType(text, afterName.end(text, afterStyle(text, a.end), maxName))
	// A list of variables has the name in one field, and the value in the next.
	next := quote.end(text, nextWord(text, afterEntry.end(text, a.end, maxName)), 1)
	if next > a.end && hasPrefixFold(text[next:], "value") {
		a.isEntry = true
		at = afterName.end(text, next+len("value"), maxName)
	}
	// In NAME=>x7, the > starts the value.
	isVariable := at == a.end && lower.count(text[a.start:a.end]) == 0 && unquoted[byteAt(text, at+2)] && startsSetting(text, a.start)
	for _, separator := range separators {
		if separator == "=>" && isVariable {
			continue
		}
		if strings.HasPrefix(text[at:], separator) {
			a.separator = separator
			a.value = afterStyle(text, blank.end(text, afterStyle(text, at+len(separator)), maxName))
			// In NAME= other, the value is empty.
			return separator != "=" || at > a.end || a.value == at+1 || quote[byteAt(text, a.value)]
		}
	}
	isFlag := byteAt(text, a.end) == ' ' && strings.HasPrefix(text[a.start:], "--") && byteAt(text, a.end+1) != '-'
	if !isFlag {
		return false
	}
	a.separator = text[a.end : a.end+1]
	a.value = a.end + 1
	return true
}

// isEnv is true for NAME=value, with no space.
func (a *assignment) isEnv() bool {
	return a.separator == "=" && a.value == a.end+1 && lower.count(a.text[a.start:a.end]) == 0
}

func (a *assignment) quoted(open int) span {
	text := a.text
	end := open + 1
	for end < len(text) && text[end] != text[open] {
		if text[end] == '\n' || end-open > maxValue {
			return span{}
		}
		if text[end] == '\\' {
			end++
		}
		end++
	}
	// In "password=" + x + "y", the quote closes a string. So may the one of a JSON string around single quotes.
	value := text[open+1 : min(end, len(text))]
	leavesString := text[open] != '"' && (strings.Contains(value, `",`) || strings.Contains(value, `":`))
	isJoined := strings.HasPrefix(value, "+") && strings.HasSuffix(value, "+")
	if end >= len(text) || alnum[byteAt(text, end+1)] || leavesString || isJoined {
		return span{}
	}
	f := inQuotes
	if a.isEnv() {
		f = inEnv
	}
	return a.judge(decodeValue(value), open+1, end, f)
}

var (
	inQuery      = allBut(" \t\r\n\"'`\\&#<>)")
	inConnection = allBut(" \t\r\n\"'`\\;")
	inElement    = allBut(" \t\r\n\"\\<")
)

func (a *assignment) bare() span {
	text := a.text
	before := byteAt(text, a.start-1)
	isTight := a.separator == "=" && a.value == a.end+1
	chars := unquoted
	f := inCode
	switch {
	case isTight && isOneOf(before, "?&"):
		chars = inQuery
		f = inQuotes
	case isTight && upper[text[a.start]] && (before == ';' || byteAt(text, a.start-2) == ';'):
		chars = inConnection
		f = inEnv
	case a.isEnv():
		f = inEnv
	case isTight:
		chars = inConnection
	}
	end := valueEnd(text, a.value, chars)
	if f == inCode && a.isWholeLine(end) {
		f = inConfig
	}
	value := text[a.value:end]
	if f == inCode || f == inEnv {
		value = strings.TrimRight(value, ",;.")
		if !strings.ContainsAny(value, "({[") {
			value = strings.TrimRight(value, ")}]")
		}
	}
	// A keyword argument or a minified program can look like a variable of the environment.
	isCall := f == inEnv && strings.ContainsAny(value, "([") && isExpression(value) && !isGenerated(value, a.role)
	isFieldList := before == ':' && a.separator == ":" && a.value == a.end+1 && strings.Contains(value, ":")
	if isCall || isFieldList || strings.HasPrefix(value, "process.env") || strings.HasPrefix(value, "os.environ") {
		return span{}
	}
	return a.judge(value, a.value, a.value+len(value), f)
}

// valueEnd is where a bare value ends: at a byte outside chars, or before the
// next secret's name. So a run of many assignments is not read once for each.
func valueEnd(text string, from int, chars *charset) int {
	stop := min(len(text), from+maxValue)
	for at := from; at < stop; {
		end := dotted.end(text, at, stop-at)
		if end == stop || !chars[text[end]] {
			return end
		}
		isAssigned := isOneOf(text[end], ":=?],\xe2") && unquoted[byteAt(text, end+1)]
		if isAssigned && roleOf(text[max(at, end-maxName):end]) != ordinary {
			return max(from, at-1)
		}
		at = end + 1
	}
	return stop
}

// isWholeLine is true for a line of YAML, INI or properties that the name starts and the value ends.
func (a *assignment) isWholeLine(end int) bool {
	text := a.text
	isAlone := (a.isEntry || startsLine(text, a.start)) && endsLine(text, end) && !isOneOf(text[end-1], ",;")
	if !isAlone {
		return false
	}
	return a.separator == ":" || (a.separator == "=" && (a.value == a.end+1 || isInSection(text, a.start)))
}

func (a *assignment) judge(value string, start, end int, f form) span {
	if !isSecretValue(value, a.role, f) {
		return span{}
	}
	return span{start: start, end: end, kind: a.role.kind(), isGeneral: true}
}

// appendKeyed adds the whole text, if its key in an object says that it is a secret.
func appendKeyed(found []finding, key, text string) []finding {
	if len(text) < 4 || len(text) > maxValue {
		return found
	}
	r := roleOf(key[max(0, len(key)-maxName):])
	var at span
	switch {
	case r == authorization:
		at = credentialsAt(text, 0)
	case r != ordinary && isSecretValue(text, r, inQuotes):
		at = span{end: len(text), kind: r.kind()}
	}
	if at.end == 0 {
		return found
	}
	f := newFinding(text, at.start, at.end, at.kind, Secrets)
	f.isGeneral = true
	return append(found, f)
}
