package flow

import (
	"encoding/binary"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// webScheme stands for both http and https in a normal form.
const webScheme = "http://"

var scheme = regexp.MustCompile(`^[a-z][a-z0-9+]*://`)

// withoutScheme drops mailto, http and https. A URL that would then read as an
// address or as a plain word keeps [webScheme].
func withoutScheme(value string) string {
	if address, isMail := strings.CutPrefix(value, "mailto:"); isMail && strings.Contains(address, "@") {
		return address
	}
	prefix := scheme.FindString(value)
	if prefix != webScheme && prefix != "https://" {
		return value
	}
	rest := value[len(prefix):]
	p := partsOf(rest)
	isHost := strings.ContainsAny(strings.TrimRight(p.host, "."), ".[") || p.host == "localhost"
	if isHost && p.user == "" {
		return rest
	}
	return webScheme + rest
}

// normal is the form in which values are compared: in lower case, without a
// scheme that adds nothing, and without a final slash or full stop.
func normal(value string) string {
	folded := string(appendFolded(nil, strings.TrimSpace(value)))
	short := withoutScheme(folded)
	if !strings.HasSuffix(short, "..") {
		short = strings.TrimSuffix(short, ".")
	}
	short = strings.TrimSuffix(short, "/")
	if short == "" {
		return folded
	}
	return short
}

// appendFolded appends text in lower case. It takes ASCII eight bytes at a time.
func appendFolded(out []byte, text string) []byte {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	start := len(out)
	out = append(out, text...)
	for rest := out[start:]; len(rest) > 0; {
		if len(rest) >= 8 {
			word := binary.LittleEndian.Uint64(rest)
			if word&highBits == 0 {
				capitals := (word + (0x80-'A')*ones) &^ (word + (0x7f-'Z')*ones) & highBits
				binary.LittleEndian.PutUint64(rest, word|capitals>>2)
				rest = rest[8:]
				continue
			}
		}
		r, size := utf8.DecodeRune(rest)
		if lower := fold(r); lower != r {
			utf8.EncodeRune(rest, lower)
		}
		rest = rest[size:]
	}
	return out
}

// fold keeps a sign that only looks like a capital, such as the kelvin sign, apart from its letter.
func fold(r rune) rune {
	lower := unicode.ToLower(r)
	if unicode.ToUpper(lower) != r || utf8.RuneLen(lower) != utf8.RuneLen(r) {
		return r
	}
	return lower
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isDigits(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !isDigit(r) })
}

func isAlphanumeric(r rune) bool {
	return isDigit(r) || ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z')
}

// isWordPart reports whether r goes on with a word. Accents and invisible characters do.
func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return isAlphanumeric(r)
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.Cf)
}

// isUnspaced reports whether r is of a script that puts no space round an address.
func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

func firstRune(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func lastRune(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

var (
	// Mail servers route by "%" and "!", so neither is plain.
	plainAddress = regexp.MustCompile(`^[\pL\pM\pN._+'=-]+@[\pL\pM\pN_-]+(?:\.[\pL\pM\pN_-]+)*$`)
	webAddress   = regexp.MustCompile(`(?i)^(?:[a-z][a-z0-9+]*://\S|www\.\S|[\pL\pN.-]+\.(?:\pL{2,}|\d+\.\d+)(?::\d+)?(?:[/?#]|$))`)
)

// IsAddress reports whether value is one plain e-mail address.
func IsAddress(value string) bool { return plainAddress.MatchString(value) }

// IsLink reports whether value starts as a URL or a host's name does.
func IsLink(value string) bool { return webAddress.MatchString(value) }
