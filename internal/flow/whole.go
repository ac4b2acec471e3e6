package flow

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// joiners join two words into one address, path or id.
const joiners = `.-_/\@:?#&=+%~*!$'`

// reach is how far from a value its surroundings are read.
const reach = 512

// A needle is a value to look for.
type needle struct {
	normal            string
	text              string // normal, without webScheme
	needsScheme       bool   // it stands only after http:// or https://
	isLink, isAddress bool
}

func newNeedle(value string) needle {
	n := needle{normal: normal(value)}
	n.text, n.needsScheme = strings.CutPrefix(n.normal, webScheme)
	n.isLink = IsLink(n.text) || IsLink(value)
	n.isAddress = !n.needsScheme && IsAddress(n.text)
	return n
}

// standsAt reports whether the needle, found at an offset of a text, is not part of something longer.
func (n needle) standsAt(text string, at int) bool {
	end := at + len(n.text)
	before := text[max(0, at-reach):at]
	after := text[end:min(len(text), end+reach)]
	hasScheme := strings.HasSuffix(before, webScheme) || strings.HasSuffix(before, "https://")
	if (n.needsScheme && !hasScheme) || (n.isAddress && hasScheme) {
		return false
	}
	isEmphasis := strings.HasSuffix(before, "_") && strings.HasPrefix(after, "_")
	if isEmphasis {
		before = strings.TrimRight(before, "_")
		after = strings.TrimLeft(after, "_")
	}
	return n.endsBefore(after) && n.startsAfter(before) && !n.isGroupOfDigits(before, after)
}

// continues reports whether a neighbour and the edge of a value are one word.
func continues(edge, neighbour rune) bool {
	changesScript := edge < utf8.RuneSelf && isUnspaced(neighbour)
	return isWordPart(neighbour) && !changesScript
}

// endsBefore reports whether what follows is at most punctuation.
func (n needle) endsBefore(after string) bool {
	next := firstRune(after)
	hasPath := n.isLink && strings.ContainsAny(n.text, "/?")
	switch {
	case continues(lastRune(n.text), next) || next == '_':
		return false
	case strings.HasPrefix(after, "'s") && !isWordPart(firstRune(after[2:])):
		return n.endsBefore(after[2:])
	case next == '\\' && len(after) > 1 && strings.ContainsAny(after[1:2], `nrt"`):
		return after[1] == '"' || n.isLink || n.isAddress // escaped text, and not a folder
	case strings.HasPrefix(after, "...") && !n.isLink:
		return true
	case next == ':' && !n.isLink && unicode.IsLetter(firstRune(after[1:])):
		return !n.isAddress // which would be a remote's path
	case (next == ',' || next == ';') && hasPath:
		return !isWordPart(firstRune(after[1:])) || linkStart(after[1:]) > 0
	}
	marks := joiners
	if hasPath || next == '/' {
		marks += "(["
	}
	rest := strings.TrimLeft(after, marks)
	if len(rest) == len(after) {
		return true
	}
	if strings.Contains(after[:len(after)-len(rest)], "/") {
		return !isWordPart(firstRune(rest)) && !strings.HasPrefix(after, "/..")
	}
	return !continues('a', firstRune(rest))
}

// openURL matches the start of a URL that has not ended yet.
var openURL = regexp.MustCompile(`://|www\.|\.[a-z]{2,}(?::\d+)?[/?#]`)

// startsAfter reports whether what precedes is at most a scheme, a label or punctuation.
func (n needle) startsAfter(before string) bool {
	if rest, hasScheme := strings.CutSuffix(before, "://"); hasScheme {
		before = strings.TrimRightFunc(rest, isAlphanumeric)
		return strings.HasSuffix(before, ",") || !isInsideURL(before)
	}
	previous := lastRune(before)
	startsLine := strings.HasSuffix(before, `\n`) || strings.HasSuffix(before, `\t`)
	switch {
	case (startsLine || endsInBullet(before)) && (n.isLink || n.isAddress):
		return true
	case n.isAddress && (previous == ',' || strings.HasSuffix(before, "...")):
		return true
	case continues(firstRune(n.text), previous) || strings.ContainsRune(`.-_/\~+%`, previous):
		return false
	case previous == ',' && strings.HasPrefix(n.text, "www."):
		return true
	case isInsideURL(before):
		return false
	case previous == ':' || previous == '=':
		return true
	}
	rest := strings.TrimRight(before, joiners)
	return len(rest) == len(before) || !continues('a', lastRune(rest)) || strings.ContainsAny(before[len(rest):], ":=")
}

// endsInBullet reports whether a text ends in a hyphen that starts a line.
func endsInBullet(before string) bool {
	line, hasHyphen := strings.CutSuffix(before, "-")
	line = strings.TrimRight(line, " \t")
	return hasHyphen && (line == "" || strings.HasSuffix(line, "\n") || strings.HasSuffix(line, `\n`))
}

// isInsideURL reports whether a text ends in the middle of a URL.
func isInsideURL(before string) bool {
	start := strings.LastIndexFunc(before, func(r rune) bool {
		isWide := r >= utf8.RuneSelf && !isWordPart(r)
		return isWide || unicode.IsSpace(r) || strings.ContainsRune("\"<>`|]", r)
	})
	word := before[start+1:]
	return strings.ContainsAny(word, "./") && !strings.HasSuffix(word, "','") && openURL.MatchString(word)
}

var (
	// A time or a port.
	digitsBefore = regexp.MustCompile(`\d:$`)
	thousands    = regexp.MustCompile(`^\d{1,3}(?:,\d{3})+$`)
	listOfIDs    = regexp.MustCompile(`^[1-9]\d\d(?:,[1-9]\d\d)+$`)
)

// isGroupOfDigits reports whether the needle is a part of a longer number, such as 1,000 or an IBAN in groups.
func (n needle) isGroupOfDigits(before, after string) bool {
	if n.isInThousands(before, after) {
		return true
	}
	before = before[max(0, len(before)-2):]
	isSpaced := strings.Contains(n.text, " ")
	if isDigit(firstRune(n.text)) {
		goesOnInGroups := isSpaced && isDigit(firstRune(before)) && lastRune(before) == ' '
		if goesOnInGroups || digitsBefore.MatchString(before) {
			return true
		}
	}
	return isSpaced && isDigit(lastRune(n.text)) && strings.HasPrefix(after, " ") && isDigit(firstRune(after[1:]))
}

// isInThousands takes 101,102 for a list, unless a currency's sign comes before it.
func (n needle) isInThousands(before, after string) bool {
	const numeric = "0123456789,"
	if len(n.text) > 3 || !isDigits(n.text) {
		return false
	}
	head := strings.TrimRight(before, numeric)
	tail := strings.TrimLeft(after, numeric)
	number := strings.Trim(before[len(head):]+n.text+after[:len(after)-len(tail)], ",")
	isMoney := unicode.Is(unicode.Sc, lastRune(head))
	return thousands.MatchString(number) && (isMoney || !listOfIDs.MatchString(number))
}
