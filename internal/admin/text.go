package admin

import (
	"fmt"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Invisible reports whether c draws nothing, passes for a space, or steers
// the text around it. That includes newline and tab.
func Invisible(c rune) bool {
	// Blank in most fonts, though Unicode calls them symbols.
	const blanks = "\u2800\ufffc\ufffd\U0001d159"
	if !unicode.IsPrint(c) {
		return true
	}
	if c < utf8.RuneSelf {
		return false
	}
	isIgnorable := unicode.In(c, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
	return isIgnorable || strings.ContainsRune(blanks, c)
}

// needsMark is [Invisible] without newline and tab, which the stylesheet shows.
func needsMark(c rune) bool { return c != '\n' && c != '\t' && Invisible(c) }

// A run is plain text, and then the name of an invisible character, if one follows.
type run struct{ Text, Mark string }

// runs splits a caller's text for a page.
func runs(text string) iter.Seq[run] {
	return func(yield func(run) bool) {
		for rest := text; rest != ""; {
			at := strings.IndexFunc(rest, needsMark)
			if at < 0 {
				yield(run{Text: rest})
				return
			}
			c, size := utf8.DecodeRuneInString(rest[at:])
			if !yield(run{rest[:at], fmt.Sprintf("%U", c)}) {
				return
			}
			rest = rest[at+size:]
		}
	}
}

// spelled names the invisible characters of a text, for a place that takes no markup.
func spelled(text string) string {
	var out strings.Builder
	for part := range runs(text) {
		out.WriteString(part.Text)
		if part.Mark != "" {
			out.WriteString("<" + part.Mark + ">")
		}
	}
	return out.String()
}

// sentence gives an error's message a capital letter and a full stop.
func sentence(message string) string {
	if message == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(message[size:], ".") + "."
}
