package sensitive

import (
	"regexp"
	"strings"
	"sync"
)

const maxNumber = 32

var (
	numberChars = newCharset(digits + " -.()+/")
	afterLabel  = newCharset("\"' \t:=.#")
	phoneLabels = strings.Fields("phone tel mobile fax whatsapp")
	idLabels    = strings.Fields("id ids seed timestamp nonce hash size")
)

// The ways in which people write these numbers.
var (
	cardShape  = anchored(`\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5}|\d{13,19}`)
	phoneShape = anchored(`\+[1-9]\d{0,2}[ .-]?(?:\(\d{1,4}\)[ .-]?)?\d{1,12}(?:[ .-]\d{2,8}){0,5}` +
		`|(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d-\d{3}-|[2-9]\d\d\.\d{3}\.)\d{4}` +
		`|0[1-9](?:[ .]\d\d){4}|(?:0[1-9]\d{1,3}|\(0[1-9]\d{0,3}\)) (?:\d{3,4} \d{3,4}|\d{6,8})`)
	labelledShape = anchored(`\(?\d{1,15}\)?(?:[ ./-]?\d{2,8}){0,5}`)
)

func anchored(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expression + `)`) })
}

// appendNumbers finds cards and phone numbers. The key is the label of a number that starts the text.
func (d *Detector) appendNumbers(found []finding, key, text string) []finding {
	for at := 0; at < len(text); at++ {
		if !digit[text[at]] && text[at] != '+' && text[at] != '(' {
			continue
		}
		if isJoined(text, at-1, -1) {
			continue
		}
		window := text[at:numberChars.end(text, at, maxNumber)]
		if digit.count(window) < 7 {
			continue
		}
		label := key
		if at > 0 {
			end := afterLabel.start(text, at, maxNumber)
			label = text[dotted.start(text, end, maxNumber):end]
		}
		number, class := d.numberIn(window, label)
		if number != "" && !isJoined(text, at+len(number), 1) && !isInDump(text, at, at+len(number)) {
			found = append(found, newFinding(text, at, at+len(number), class, class))
			if isFull(found) {
				break
			}
			at += len(number) - 1
		}
	}
	return found
}

// isJoined is true if the byte at an offset ties a number to a word, a decimal, a date or a UUID.
func isJoined(text string, at, direction int) bool {
	char := byteAt(text, at)
	beyond := byteAt(text, at+direction)
	isSum := direction < 0 && isOneOf(char, ")]")
	return word[char] || isSum || (char == '-' && alnum[beyond]) || (isOneOf(char, ".:") && digit[beyond])
}

// isInDump is true for pairs of digits that stand beside more bytes in hexadecimal.
func isInDump(text string, start, end int) bool {
	if text[start] != '0' || byteAt(text, start+2) != ' ' {
		return false
	}
	before := blank.start(text, start, 2)
	after := blank.end(text, end, 2)
	return isHexByte(text[alnum.start(text, before, 3):before]) || isHexByte(text[after:alnum.end(text, after, 3)])
}

// isHexByte leaves out "de", which is a word in the country that writes phone numbers in pairs.
func isHexByte(text string) bool {
	return len(text) == 2 && hex.all(text) && text != "de"
}

// numberIn returns the card or phone number that a window starts with.
func (d *Detector) numberIn(window, label string) (number, class string) {
	if _, last := cutLastWord(label); isAnyOf(last, idLabels) {
		return "", ""
	}
	if d.card {
		number = cardShape().FindString(window)
		if isCard(number, label) {
			return number, Card
		}
	}
	if !d.phone {
		return "", ""
	}
	number = phoneShape().FindString(window)
	if isPhone(number) {
		return number, Phone
	}
	if isPhoneLabel(label) {
		number = labelledShape().FindString(window)
		if n := digit.count(number); n >= 7 && n <= 15 {
			return number, Phone
		}
	}
	return "", ""
}

func isPhoneLabel(label string) bool {
	rest, last := cutLastWord(label)
	if strings.EqualFold(last, "number") || strings.EqualFold(last, "no") {
		_, last = cutLastWord(rest)
	}
	return isAnyOf(last, phoneLabels) || hasSuffixFold(last, "phone")
}

func isPhone(number string) bool {
	n := digit.count(number)
	isDecimal := strings.Count(number, ".") == 1 && !strings.ContainsAny(number, " -")
	if strings.HasPrefix(number, "+1") {
		return n == 11 && !isDecimal
	}
	if strings.HasPrefix(number, "+") && digit.all(number[1:]) {
		return n >= 11 && n <= 13 // a shorter one is more often a signed integer
	}
	return n >= 10 && n <= 15 && !isDecimal
}

// issuers are ranges of a card's first four digits, with the usual length.
var issuers = []struct {
	first, last string
	length      int
}{
	{"4000", "4999", 16}, // Visa
	{"5100", "5599", 16}, // Mastercard
	{"2221", "2720", 16}, // Mastercard
	{"3400", "3499", 15}, // American Express
	{"3700", "3799", 15}, // American Express
	{"6011", "6011", 16}, // Discover
	{"6440", "6599", 16}, // Discover
	{"3528", "3589", 16}, // JCB
	{"3000", "3059", 14}, // Diners Club
	{"3600", "3699", 14}, // Diners Club
	{"3800", "3999", 14}, // Diners Club
	{"6200", "6299", 16}, // UnionPay
	{"2200", "2204", 16}, // Mir
}

// isCard wants an issuer's prefix and the Luhn digit. A rare length counts only after the word card.
func isCard(number, label string) bool {
	if number == "" || !passesLuhn(number) {
		return false
	}
	for _, issuer := range issuers {
		if number[:4] >= issuer.first && number[:4] <= issuer.last {
			return digit.count(number) == issuer.length || containsAny(label, []string{"card"})
		}
	}
	return false
}

func passesLuhn(number string) bool {
	sum := 0
	isDoubled := false
	for i := len(number) - 1; i >= 0; i-- {
		if !digit[number[i]] {
			continue
		}
		n := int(number[i] - '0')
		if isDoubled {
			n = 2*n%10 + 2*n/10
		}
		sum += n
		isDoubled = !isDoubled
	}
	return sum%10 == 0
}
