package sensitive

import (
	"slices"
	"strings"
)

// A charset is a set of bytes.
type charset [256]bool

const (
	digits       = "0123456789"
	lowerLetters = "abcdefghijklmnopqrstuvwxyz"
	upperLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = digits + lowerLetters + upperLetters
)

var (
	digit     = newCharset(digits)
	hex       = newCharset(digits + "abcdefABCDEF")
	lower     = newCharset(lowerLetters)
	upper     = newCharset(upperLetters)
	letter    = newCharset(lowerLetters + upperLetters)
	alnum     = newCharset(alphanumeric)
	word      = newCharset(alphanumeric + "_")
	base64Std = newCharset(alphanumeric + "+/=")
	base64URL = newCharset(alphanumeric + "-_")
	base64Any = newCharset(alphanumeric + "+/-_")
	padding   = newCharset("=")
	dotted    = newCharset(alphanumeric + "-_.")
	blank     = newCharset(" \t")
	quote     = newCharset("\"'`")
	backslash = newCharset(`\`)
	unquoted  = allBut(" \t\r\n\f\b\x00\x1b\"'`\\")
)

func newCharset(chars string) *charset {
	var set charset
	for i := range len(chars) {
		set[chars[i]] = true
	}
	return &set
}

func allBut(chars string) *charset {
	set := newCharset(chars)
	for i, has := range set {
		set[i] = !has
	}
	return set
}

// end is where the run of the set's bytes from an offset ends, after at most limit of them.
func (s *charset) end(text string, from, limit int) int {
	stop := min(len(text), from+limit)
	for from < stop && s[text[from]] {
		from++
	}
	return from
}

// start is where the run of the set's bytes before an offset starts, at most limit bytes back.
func (s *charset) start(text string, to, limit int) int {
	stop := max(0, to-limit)
	for to > stop && s[text[to-1]] {
		to--
	}
	return to
}

func (s *charset) count(text string) int {
	n := 0
	for i := range len(text) {
		if s[text[i]] {
			n++
		}
	}
	return n
}

func (s *charset) all(text string) bool {
	return s.end(text, 0, len(text)) == len(text)
}

// byteAt is 0 outside the text.
func byteAt(text string, at int) byte {
	if at < 0 || at >= len(text) {
		return 0
	}
	return text[at]
}

func isOneOf(char byte, chars string) bool {
	return strings.IndexByte(chars, char) >= 0
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func hasSuffixFold(text, suffix string) bool {
	return len(text) >= len(suffix) && strings.EqualFold(text[len(text)-len(suffix):], suffix)
}

// endsInAny ignores letter case.
func endsInAny(text string, suffixes []string) bool {
	for _, suffix := range suffixes {
		if hasSuffixFold(text, suffix) {
			return true
		}
	}
	return false
}

func holdsAny(text string, signs []string) bool {
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
}

// containsAny ignores letter case. The parts start with a lower-case letter.
func containsAny(text string, parts []string) bool {
	for i := range len(text) {
		for _, part := range parts {
			if text[i]|0x20 == part[0] && hasPrefixFold(text[i:], part) {
				return true
			}
		}
	}
	return false
}
