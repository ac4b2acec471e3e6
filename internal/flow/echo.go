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
	isEdge  []bool // for each offset in letters, whether a word starts or ends there
	limits  []int  // where each call's letters end
}

// holds reports whether a value was among the arguments of the first so many calls.
func (e *echoes) holds(n needle, calls int) bool {
	var wanted skeleton
	wanted.add(n.text)
	isShortNumber := isDigits(n.text) && len(n.text) <= shortNumber
	if isShortNumber || len(wanted.letters) == 0 {
		call, found := e.find(n)
		return (found && call < calls) || e.folded.isExhausted()
	}
	if e.letters == nil {
		e.build()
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
		})
		e.limits = append(e.limits, len(all.letters))
	}
	e.letters = &haystack{text: string(all.letters)}
	e.isEdge = all.isEdge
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
