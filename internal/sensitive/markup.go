package sensitive

import "strings"

var inTag = allBut("<>\n")

// element finds the text of the XML element that the name stands for:
// <password>, <entry key="password">, or <name>password</name><value>.
func (a *assignment) element() span {
	text := a.text
	before := text[:a.start]
	isTag := strings.HasSuffix(before, "<") || (strings.HasSuffix(before, ":") && byteAt(text, word.start(text, a.start-1, maxName)-1) == '<')
	isAttribute := strings.HasSuffix(before, ` name="`) || strings.HasSuffix(before, ` key="`)
	isText := hasSuffixFold(before, "<name>") || hasSuffixFold(before, "<key>")
	if !isTag && !isAttribute && !isText {
		return span{}
	}
	from := a.end
	if isText && byteAt(text, from) == '<' {
		from++
	}
	end := inTag.end(text, from, maxField)
	if byteAt(text, end) != '>' || text[end-1] == '/' {
		return span{}
	}
	start := nextWord(text, end+1)
	isWrapped := false
	for _, tag := range []string{"<value>", "<string>"} {
		if hasPrefixFold(text[start:], tag) {
			start = nextWord(text, start+len(tag))
			isWrapped = true
		}
	}
	closing := "</"
	if strings.HasPrefix(text[start:], "<![CDATA[") {
		start += len("<![CDATA[")
		closing = "]]>"
	}
	end = inElement.end(text, start, maxValue)
	if closing == "]]>" {
		end = max(start, end-len(closing))
	}
	value := text[start:end]
	// Translations are kept as <string name="password">.
	isLabel := isAttribute && !isWrapped && digit.count(value) == 0
	a.role = roleOf(text[a.start:a.end])
	if a.role == ordinary || isLabel || (isText && !isWrapped) || !strings.HasPrefix(text[nextWord(text, end):], closing) {
		return span{}
	}
	return a.judge(value, start, end, inQuotes)
}

var blockOptions = newCharset("+-" + digits)

// isBlockStart is true for the | or > that puts a YAML value on the next lines.
func isBlockStart(text string, at int) bool {
	return isOneOf(byteAt(text, at), "|>") && blank[byteAt(text, at-1)] && endsLine(text, blockOptions.end(text, at+1, 2))
}

// block finds a YAML block scalar of one word on each line. Any other holds a file or prose, which is searched as such.
func (a *assignment) block() span {
	text := a.text
	if !a.isEntry && !startsLine(text, a.start) {
		return span{}
	}
	from := lineStart(text, a.value)
	if a.value-from > maxGap || !isOneOf(byteAt(text, from-1), "\x00\n") {
		return span{}
	}
	header := lineAt(text, from)
	first := lineAt(text, header.next)
	end := first.start
	for l := first; l.indent > header.indent && l.indent == first.indent; l = lineAt(text, l.next) {
		if l.start == l.end || !unquoted.all(text[l.start:l.end]) {
			break
		}
		end = l.end
	}
	return a.judge(text[first.start:min(end, first.end)], first.start, end, inQuotes)
}
