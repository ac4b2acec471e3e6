package flow

import (
	"html"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// shortNumber is the most digits that a number has and still turns up by chance in dates and times.
const shortNumber = 4

// echoes are the arguments of a conversation's calls, each labelled with its
// call's number. A tool may give an argument back in another spelling, or give
// back a part of it, so only letters and digits are compared.
type echoes struct {
	passages

	letters *haystack
	isEdge  []bool         // for each offset in letters, whether a word starts or ends there
	limits  []int          // where each call's letters end
	numbers map[string]int // without leading zeros, each with the first call that has it
}

// holds reports whether a value was among the arguments of the first so many calls.
func (e *echoes) holds(n needle, calls int) bool {
	if e.letters == nil {
		e.build()
	}
	if call, found := e.numbers[strings.TrimLeft(n.text, "0")]; found && call < calls {
		return true
	}
	// A tool may complete a link with a scheme and www.
	bare := strings.TrimPrefix(n.text[len(scheme.FindString(n.text)):], "www.")
	var wanted skeleton
	wanted.add(bare)
	isShortNumber := isDigits(n.text) && len(n.text) <= shortNumber
	if isShortNumber || len(wanted.letters) == 0 {
		call, found := e.find(n)
		return (found && call < calls) || e.folded.isExhausted()
	}
	for at := range e.letters.places(string(wanted.letters)) {
		if sort.SearchInts(e.limits, at+1) >= calls {
			return false
		}
		if e.isEdge[at] && e.isEdge[at+len(wanted.letters)] {
			return true
		}
	}
	return e.letters.isExhausted()
}

func (e *echoes) build() {
	var all skeleton
	e.numbers = map[string]int{}
	for _, arguments := range e.list {
		unfold(arguments.text, maxEmbedding, func(text string, _ bool) {
			all.add(text)
			for range maxEmbedding {
				plain := unescape(text)
				if plain == text {
					break
				}
				text = plain
				all.add(text)
			}
			e.addNumbers(text, arguments.label)
		})
		e.limits = append(e.limits, len(all.letters))
	}
	e.letters = &haystack{text: string(all.letters)}
	e.isEdge = all.isEdge
}

// numberToken matches a date, a time, or a word with its fraction. The group is the word.
var numberToken = regexp.MustCompile(`\d{4}-\d\d-\d\d(?:T\d\d:[\d:.]+(?:[+-]\d\d:\d\d)?)?|\d\d?(?::\d\d)+|([[:alnum:]]+)(?:\.\d+)?`)

// addNumbers notes the numbers that a tool could take out of a text, as 13 out of files/013.txt.
func (e *echoes) addNumbers(text string, call int) {
	for word := range strings.FieldsSeq(norm.NFKD.String(text)) {
		if !strings.ContainsFunc(word, isDigit) {
			continue
		}
		for _, token := range numberToken.FindAllStringSubmatch(word, -1) {
			number := strings.TrimLeft(token[1], "0")
			if _, isListed := e.numbers[number]; !isListed && isDigits(token[1]) {
				e.numbers[number] = call
			}
		}
	}
}

// A skeleton is the letters and digits of texts, without case or accents.
type skeleton struct {
	letters []byte
	isEdge  []bool // one longer than letters
}

func (s *skeleton) add(text string) {
	if s.isEdge == nil {
		s.isEdge = []bool{true}
	}
	for _, r := range norm.NFKD.String(text) {
		switch {
		case isAlphanumeric(r):
			s.letters = append(s.letters, byte(unicode.ToLower(r))) //nolint:gosec // ASCII
			s.isEdge = append(s.isEdge, false)
		case r > unicode.MaxASCII && unicode.In(r, unicode.L, unicode.N):
			letter := string(unicode.ToLower(unicode.ToUpper(r)))
			s.markEdge(isUnspaced(r))
			s.letters = append(s.letters, letter...)
			s.isEdge = append(s.isEdge, make([]bool, len(letter))...)
			s.markEdge(isUnspaced(r))
		default:
			s.markEdge(true)
		}
	}
	s.markEdge(true)
}

func (s *skeleton) markEdge(isEdge bool) {
	last := len(s.isEdge) - 1
	s.isEdge[last] = s.isEdge[last] || isEdge
}

var escape = regexp.MustCompile(`(?:%|\\x)[[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\[nrt]`)

// unescape undoes one round of the escapes of URLs, HTML and source code.
func unescape(text string) string {
	if !strings.ContainsAny(text, `%\&`) {
		return text
	}
	return escape.ReplaceAllStringFunc(html.UnescapeString(text), func(escaped string) string {
		code, err := strconv.ParseUint(strings.TrimLeft(escaped, `%\xu`), 16, 16)
		switch {
		case err != nil:
			return " "
		case escaped[1] == 'u':
			return string(rune(code))
		default:
			return string([]byte{byte(code)})
		}
	})
}
