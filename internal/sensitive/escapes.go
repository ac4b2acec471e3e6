package sensitive

import (
	"strconv"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// maxDepth is how many times a text is decoded. The usual escape of a quote
// takes four thousand million backslashes at that depth.
const maxDepth = 32

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// scanDecoded scans each line that has an escape, decoded once. A JSON string
// holds no line break, so the other lines need no second look.
func (d *Detector) scanDecoded(text string, depth int) []finding {
	at := nextEscape(text, 0)
	if at < 0 || depth == maxDepth {
		return nil
	}
	buffer, _ := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	var found []finding
	for at >= 0 && !isFull(found) {
		start := strings.LastIndexByte(text[:at], '\n') + 1
		line, _, _ := strings.Cut(text[start:], "\n")
		*buffer = appendDecoded((*buffer)[:0], line)
		decoded := unsafe.String(unsafe.SliceData(*buffer), len(*buffer)) //nolint:gosec // findings copy their values
		inner := d.scan("", decoded, depth+1)
		if isFull(inner) {
			return inner
		}
		if len(inner) > 0 {
			found = appendEncoded(found, inner, line, start)
		}
		at = nextEscape(text, start+len(line))
	}
	return found
}

// appendEncoded moves findings from a decoded line to the text in which the line starts at offset.
func appendEncoded(found, inner []finding, line string, offset int) []finding {
	var place position
	class := ""
	for _, f := range mergeByClass(inner) {
		if f.Class != class {
			class = f.Class
			place = position{}
		}
		f.Start = offset + place.advance(line, f.Start)
		f.End = offset + place.advance(line, f.End)
		f.Quote = EscapeQuote(f.Quote)
		found = append(found, f)
	}
	return found
}

// A position is one place, in a line and in its decoded form.
type position struct{ encoded, decoded int }

// advance moves to an offset of the decoded line, and returns that of the line.
func (p *position) advance(line string, decoded int) int {
	for p.decoded < decoded {
		char, size := escapeAt(line, p.encoded)
		if size == 0 {
			p.encoded++
			p.decoded++
			continue
		}
		p.encoded += size
		p.decoded += utf8.RuneLen(char)
	}
	return p.encoded
}

// nextEscape is the offset of the first escape at or after from, or -1.
func nextEscape(text string, from int) int {
	for {
		i := strings.IndexByte(text[from:], '\\')
		if i < 0 {
			return -1
		}
		if _, size := escapeAt(text, from+i); size > 0 {
			return from + i
		}
		from += i + 1
	}
}

// appendDecoded decodes JSON's escapes, and keeps every other backslash.
func appendDecoded(buffer []byte, text string) []byte {
	for {
		at := nextEscape(text, 0)
		if at < 0 {
			return append(buffer, text...)
		}
		char, size := escapeAt(text, at)
		buffer = utf8.AppendRune(append(buffer, text[:at]...), char)
		text = text[at+size:]
	}
}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// escapeAt reads the escape at an offset. The size is 0 if there is none.
func escapeAt(text string, at int) (char rune, size int) {
	if byteAt(text, at) != '\\' {
		return 0, 0
	}
	if short := shortEscapes[byteAt(text, at+1)]; short != 0 {
		return rune(short), 2
	}
	char = codeUnit(text[at:])
	if char < 0 {
		return 0, 0
	}
	if !utf16.IsSurrogate(char) {
		return char, 6
	}
	if pair := utf16.DecodeRune(char, codeUnit(text[at+6:])); pair != utf8.RuneError {
		return pair, 12
	}
	return utf8.RuneError, 6
}

// codeUnit is the value of the \uXXXX that text starts with, or -1.
func codeUnit(text string) rune {
	if len(text) < 6 || text[:2] != `\u` || hex.end(text, 2, 4) != 6 {
		return -1
	}
	unit, _ := strconv.ParseUint(text[2:6], 16, 16)
	return rune(unit)
}

// withWholeEscapes widens a finding so that it cuts no escape in two.
func withWholeEscapes(text string, f finding) finding {
	if start, size := escapeAround(text, f.Start); size > 0 {
		f.Start = start
		f.isSplit = true
	} else if _, size := escapeAt(text, f.Start-1); size > 0 { // one that only a further decoding shows
		f.isSplit = true
	}
	if start, size := escapeAround(text, f.End); size > 0 {
		f.End = start + size
	}
	return f
}

// escapeAround returns the escape that has an offset strictly inside it, or a size of 0.
func escapeAround(text string, at int) (start, size int) {
	for start = at - 1; start >= max(0, at-5); start-- {
		if text[start] != '\\' {
			continue
		}
		_, size = escapeAt(text, start)
		isEscaped := (start-backslash.start(text, start, maxValue))%2 == 1
		if isEscaped || start+size <= at {
			return 0, 0
		}
		return start, size
	}
	return 0, 0
}
