package sensitive

import "strings"

var (
	localPart = newCharset(alphanumeric + "._%+-")
	domain    = newCharset(alphanumeric + ".-")
	// fileTypes end names such as icon@2x.png and getty@tty1.service.
	fileTypes = strings.Fields("png jpg jpeg gif svg webp avif ico js mjs ts css json html txt yaml yml go service socket timer tgz patch")
)

func appendEmails(found []finding, text string) []finding {
	for at := 0; ; at++ {
		i := strings.IndexByte(text[at:], '@')
		if i < 0 || isFull(found) {
			return found
		}
		at += i
		start := localPart.start(text, at, len(text))
		for start < at && !word[text[start]] {
			start++
		}
		host := strings.TrimRight(text[at+1:domain.end(text, at+1, len(text))], ".-")
		dot := strings.LastIndexByte(host, '.')
		top := host[dot+1:]
		isHost := dot > 0 && len(top) >= 2 && letter.all(top) && !isAnyOf(top, fileTypes)
		if start < at && isHost && !isLogin(text, start, at) {
			found = append(found, newFinding(text, start, at+1+len(host), Email, Email))
		}
	}
}

// isLogin is true for the user or password of a URL, and for the user of Git's remotes.
func isLogin(text string, start, at int) bool {
	return text[start:at] == "git" || strings.HasSuffix(text[:userInfo.start(text, at, maxAuthority)], "://")
}

var userInfo = newCharset(alphanumeric + "._%+-:!$*~")

// ibanLengths is by country.
var ibanLengths = func() map[string]int {
	lengths := map[string]int{}
	for length, countries := range map[int]string{
		15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK", 21: "CH HR LI LV",
		22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL", 24: "AD CZ ES MD PK RO SA SE SK TN VG",
		25: "LY PT ST", 26: "IS TR", 27: "BI DJ FR GR IT MC MR SM", 28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
		29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
	} {
		for country := range strings.FieldsSeq(countries) {
			lengths[country] = length
		}
	}
	return lengths
}()

func appendIBANs(found []finding, text string) []finding {
	for at := 0; at+4 < len(text); at++ {
		isStart := digit[text[at+2]] && digit[text[at+3]] && letter[text[at]] && letter[text[at+1]]
		if !isStart || alnum[byteAt(text, at-1)] {
			continue
		}
		if end := ibanEnd(text, at); end > 0 {
			found = append(found, newFinding(text, at, end, IBAN, IBAN))
			if isFull(found) {
				break
			}
			at = end - 1
		}
	}
	return found
}

// ibanEnd is the end of an IBAN of its country's length and with the right check digits, or 0.
func ibanEnd(text string, start int) int {
	length := ibanLengths[strings.ToUpper(text[start:start+2])]
	if length == 0 {
		return 0
	}
	remainder := 0
	end := start + 4
	for n := 4; n < length; n++ {
		if isOneOf(byteAt(text, end), " -") && n%4 == 0 {
			end++
		}
		if !alnum[byteAt(text, end)] {
			return 0
		}
		remainder = mod97(remainder, text[end])
		end++
	}
	for i := range 4 {
		remainder = mod97(remainder, text[start+i])
	}
	if remainder != 1 || alnum[byteAt(text, end)] {
		return 0
	}
	return end
}

// mod97 appends a character to a remainder. Letters count from 10.
func mod97(remainder int, char byte) int {
	if digit[char] {
		return (remainder*10 + int(char-'0')) % 97
	}
	return (remainder*100 + int(char|0x20-'a') + 10) % 97
}
