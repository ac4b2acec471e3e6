package sensitive

import "strings"

// A line is one line of a file, without the number that a tool may have put before it.
type line struct {
	start, end int // of its content, without white space around
	indent     int
	next       int // the start of the next line
}

var (
	space       = newCharset(" \t\r\n")
	numberMarks = []string{"→", "\t", "|", " |", ":", "-"}
)

// lineAt reads the line that starts at an offset.
func lineAt(text string, from int) line {
	content, _, _ := strings.Cut(text[from:], "\n")
	margin := afterLineNumber(text, from)
	start := blank.end(text, margin, len(content))
	end := max(start, space.start(text, from+len(content), len(content)))
	return line{start: start, end: end, indent: start - margin, next: min(len(text), from+len(content)+1)}
}

// afterLineNumber skips the number, if any, of the line that starts at an offset.
func afterLineNumber(text string, from int) int {
	start := blank.end(text, from, maxName)
	if byteAt(text, start) == 'L' {
		start++
	}
	end := digit.end(text, start, 9)
	for _, mark := range numberMarks {
		if end > start && strings.HasPrefix(text[end:], mark) {
			return end + len(mark)
		}
	}
	return from
}

// nextWord skips blanks, and one line break with the next line's number.
func nextWord(text string, at int) int {
	at = blank.end(text, at, maxName)
	if byteAt(text, at) == '\r' {
		at++
	}
	if byteAt(text, at) != '\n' {
		return at
	}
	return blank.end(text, afterLineNumber(text, at+1), maxName)
}

// startsLine is true if only indentation, a marker or a line number stands before an offset.
func startsLine(text string, at int) bool {
	start := lineLead.start(text, at, maxName)
	if byteAt(text, start-1) == 'L' && digit[byteAt(text, start)] {
		start--
	}
	return isOneOf(byteAt(text, start-1), "\x00\n")
}

// endsLine is true if only blanks or a comment stand after an offset.
func endsLine(text string, at int) bool {
	return isOneOf(byteAt(text, blank.end(text, at, maxName)), "\x00\r\n#")
}

// isInSection is true shortly after the [heading] of an INI file, where a bare word is no variable.
func isInSection(text string, at int) bool {
	const reach = 400
	before := text[max(0, at-reach):at]
	end := strings.LastIndexByte(before, ']')
	if end < 0 {
		return false
	}
	end += at - len(before)
	start := dotted.start(text, end, maxName) - 1
	return byteAt(text, start) == '[' && letter[text[start+1]] && startsLine(text, start) && endsLine(text, end+1)
}
