package sensitive

import (
	"strconv"
	"strings"
)

const (
	placeholderStart = "[redacted:"
	maxKind          = 64
)

// Placeholder is what stands for the nth distinct value of a message.
func Placeholder(kind string, n int) string {
	return placeholderStart + kind + ":" + strconv.Itoa(n) + "]"
}

// HasPlaceholder reports whether text holds a placeholder, under JSON's escapes too.
func HasPlaceholder(text string) bool {
	for range maxDepth {
		if start, _ := nextPlaceholder(text, 0); start >= 0 {
			return true
		}
		if nextEscape(text, 0) < 0 {
			return false
		}
		text = string(appendDecoded(nil, text))
	}
	return false
}

// nextPlaceholder returns the span of the first placeholder at or after from, or -1.
func nextPlaceholder(text string, from int) (start, end int) {
	for {
		i := strings.Index(text[from:], placeholderStart)
		if i < 0 {
			return -1, -1
		}
		start = from + i
		from = start + len(placeholderStart)
		kind := kindLength(text[from:])
		rest, hasColon := strings.CutPrefix(text[from+kind:], ":")
		after := strings.TrimLeft(rest, "0123456789")
		if kind > 0 && hasColon && len(after) < len(rest) && strings.HasPrefix(after, "]") {
			return start, len(text) - len(after) + 1
		}
	}
}

// kindLength is the length of the kind that text starts with.
func kindLength(text string) int {
	text = text[:min(len(text), maxKind)]
	return len(text) - len(strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz0123456789-_"))
}
