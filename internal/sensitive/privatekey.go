package sensitive

import "strings"

const (
	pemDashes = "-----"
	// maxGap is the most text between two lines of a key: headers, or what a tool puts before a line.
	maxGap = 320
)

var pemLabel = newCharset(upperLetters + digits + " ")

// privateKeyAt finds a PEM, OpenSSH or PGP block to its END line, or as far as it goes.
func privateKeyAt(text string, at int) span {
	end := labelEnd(text, at+len(pemDashes))
	if end < 0 {
		return span{}
	}
	key := span{}
	for breaks := 7; ; breaks = 3 {
		next, isLast := nextKeyLine(text, end, breaks)
		if next < 0 || (isLast && key.end == 0) {
			return key
		}
		end = next
		key = span{start: at, end: end, kind: "private-key"}
		if isLast {
			return key
		}
	}
}

// keyTailAt finds the lines before an END line, of a key whose start was cut off.
func keyTailAt(text string, at int) span {
	end := labelEnd(text, at+len(pemDashes))
	if end < 0 {
		return span{}
	}
	key := span{}
	lineEnd := at
	for n := 0; ; n++ {
		lineEnd = lineStart(text, lineEnd) - 1
		if lineEnd < 0 {
			return key
		}
		stop := len(strings.TrimSuffix(text[:lineEnd], "\r"))
		start := base64Std.start(text, stop, maxGap)
		isFull := stop-start >= 40 && isKeyLine(text[start:stop], "")
		// The last line and PGP's checksum may be short.
		isOther := strings.Contains(text[max(lineStart(text, stop), stop-maxGap):stop], pemDashes)
		if start == stop || isOther || (!isFull && n >= 2) || strings.Contains(text[start:min(at, stop+maxGap)], `"`) {
			return key
		}
		if isFull {
			key = span{start: start, end: end, kind: "private-key"}
		}
	}
}

// lineStart is the start of the line that has an offset, or 0 if that is further back than a key's line is long.
func lineStart(text string, at int) int {
	from := max(0, at-maxGap)
	i := strings.LastIndexByte(text[from:at], '\n')
	if i < 0 {
		return 0
	}
	return from + i + 1
}

// labelEnd is the offset after a private key's label and its dashes, or -1.
func labelEnd(text string, from int) int {
	end := pemLabel.end(text, from, maxName)
	if !strings.Contains(text[from:end], "PRIVATE KEY") || !strings.HasPrefix(text[end:], pemDashes) {
		return -1
	}
	return end + len(pemDashes)
}

// nextKeyLine returns the end of the next line of base64 or of the END line,
// if one comes within so many line breaks. Otherwise it is -1.
func nextKeyLine(text string, from, breaks int) (end int, isLast bool) {
	for at := from; at < min(len(text), from+maxGap) && breaks >= 0; {
		if strings.HasPrefix(text[at:], pemDashes) {
			if strings.HasPrefix(text[at:], pemDashes+"END ") && staysInString(text[from:at]) {
				return labelEnd(text, at+len(pemDashes)), true
			}
			if strings.HasPrefix(text[at:], pemDashes+"BEGIN ") {
				break
			}
		}
		isEscapedBreak := strings.HasPrefix(text[at:], `\n`) && !quote[byteAt(text, at+2)]
		if text[at] == '\n' || isEscapedBreak {
			breaks--
		}
		end = base64Std.end(text, at, len(text))
		isObjectKey := strings.HasPrefix(strings.TrimPrefix(text[end:], `\`), `":`)
		if end > at && !isObjectKey && isKeyLine(text[at:end], text[from:at]) {
			return end, false
		}
		at = max(end, at+1)
	}
	return -1, false
}

// isKeyLine judges a run of base64. After words, such as a file's name, only a full line counts.
func isKeyLine(run, gap string) bool {
	shortest := 8
	if letter.count(gap) > strings.Count(gap, `\n`) {
		shortest = 40
	}
	if len(run) < shortest || upper.count(run) == 0 || !staysInString(gap) {
		return false
	}
	if len(run) >= 40 {
		return !isMask(run) || strings.Contains(run, "AAAA")
	}
	return lower.count(run) > 0 && upper.count(run)*5 >= len(run)
}

// staysInString is false for a gap that leaves a JSON string for anything but the next one of a list.
func staysInString(gap string) bool {
	first := strings.IndexByte(gap, '"')
	if first < 0 {
		return true
	}
	between := gap[first : strings.LastIndexByte(gap, '"')+1]
	isMember := strings.Contains(between, `":`) || strings.Contains(between, `" :`)
	return strings.Count(between, `"`)%2 == 0 && !isMember && !strings.ContainsAny(between, "{}[]")
}
