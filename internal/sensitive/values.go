package sensitive

import (
	"strings"
	"unicode/utf8"
)

// A form is how a value is written, which says how likely it is to be code.
type form int

const (
	inCode   form = iota // bare, where a variable could stand
	inConfig             // bare, and the rest of a line of YAML or properties
	inQuotes
	inEnv // after NAME=, or in a connection string or a URL
)

var (
	// hints stand in text that asks for a secret.
	hints = strings.Fields(`your changeme change_me change-me changeit replace placeholder example redacted dummy
		xxxx insert todo fake sample _here -here`)
	// stockWords make up the values that examples, defaults and types have.
	stockWords = strings.Fields(`password passwd pass pwd passphrase secret token key api apikey access auth client my the a
		some new old test testing user username admin root guest postgres mysql redis db dev local default demo foo bar baz
		foobar mypassword mysecret mytoken newpassword testpassword testpass string str text bytes number boolean bool any
		object unknown value true false null nil none undefined empty required optional hidden masked not set unset no yes
		enabled disabled invalid wrong bad incorrect correct valid missing expired mock env prompt include omit bearer basic
		write read inherit anonymous x oauth`)
	typeWords = strings.Fields("key token secret password credential credentials array")
	formats   = []string{"$(", "#{", "%s", "%v", "%(", "<%"}
	templates = []string{"${", "{{", "...", "…", "***", "://", "/aws4_request", "&lt;", "&#x3C;", placeholderStart}
)

// isSecretValue judges a value by the role of its name and by its form.
func isSecretValue(value string, r role, f form) bool {
	if len(value) < 4 || isMask(value) || isChainAddress(value) {
		return false
	}
	if f != inEnv && (isTranslation(value) || isSelector(value)) {
		return false
	}
	if f >= inQuotes && isGenerated(value, r) {
		return true
	}
	if isReference(value) {
		return false
	}
	if strings.ContainsAny(value, " \t\r\n") {
		return r == password && f == inEnv && letter[value[0]] && !isStock(value)
	}
	if strings.HasSuffix(value, "_") && digit.count(value)+upper.count(value) == 0 {
		return false // a prefix, to which a program adds the rest
	}
	if r == maybeKey {
		return isServiceKey(value) && (f > inConfig || !isExpression(value))
	}
	if r == login {
		return isBasicPair(value) || isSecretValue(value, maybeSecret, f)
	}
	return isSecretWord(value, r, f)
}

// isSecretWord judges a value that has no spaces, and is no reference.
func isSecretWord(value string, r role, f form) bool {
	isDottedToken := f == inConfig && dotted.all(value) && numbersIn(value) >= 4
	if isVersion(value) || (f <= inConfig && !isDottedToken && isExpression(value)) {
		return false
	}
	if isRandom(value) {
		return r != maybeSecret || f == inEnv || !isUUID(value)
	}
	if r == maybeSecret || isStock(value) || isPath(value) {
		return false
	}
	if r == password {
		return isPassword(value, f)
	}
	if f == inEnv {
		return len(value) >= 8 && letter.count(value) > 0 && !isConstant(value)
	}
	isMixed := digit.count(value) >= 2 && letter.count(value) > 0
	return f != inCode && len(value) >= 10 && isMixed && !isConstant(value)
}

// isServiceKey is true for a value that is random in one long piece, and is no hash, path or public key.
func isServiceKey(value string) bool {
	value = strings.TrimRight(value, "=")
	if len(value) < 20 || len(value) > 128 || !base64Any.all(value) || strings.HasPrefix(value, "pk_") {
		return false
	}
	longest := ""
	for at := 0; at < len(value); {
		end := alnum.end(value, at, len(value))
		if end-at > len(longest) {
			longest = value[at:end]
		}
		at = end + 1
	}
	isHash := hex.all(strings.TrimPrefix(longest, "0x")) || hasPrefixFold(value, "sha")
	return !isHash && numbersIn(longest) >= 1 && isRandom(longest) && !isWordy(value)
}

// isPassword judges a value that a person may have chosen.
func isPassword(value string, f form) bool {
	if isConstant(value) || alnum.count(value) < len(value)/2 || strings.HasSuffix(value, ":") {
		return false
	}
	if f == inEnv {
		return true
	}
	if len(value) < 6 {
		return false
	}
	isWords := digit.count(value) == 0 && dotted.all(value)
	if isWords {
		// It may be a label, a type or a variable: Passwort, SecretStr, user_password.
		isPlain := lower.all(strings.ReplaceAll(value, "-", ""))
		return f != inCode && isPlain && len(value) >= 8 && !containsAny(value, passwordWords)
	}
	if f == inCode && word.all(value) {
		return digit.count(value) >= 2 && !hasSuffixFold(value, "64") && !strings.Contains(value, "_")
	}
	return true
}

// isReference is true for a variable, a template's field or an elision.
func isReference(value string) bool {
	last := value[len(value)-1]
	// A generated password has any sign anywhere.
	isJumble := len(value) >= 16 && numbersIn(value) >= 3 && !isOneOf(last, ">}])$")
	if !isJumble && (isOneOf(value[0], "<{[(^=") || holdsAny(value, formats)) {
		return true
	}
	switch value[0] {
	case '$':
		isVariable := dotted.all(value[1:]) && (digit.count(value) == 0 || lower.count(value) == 0)
		if isVariable || strings.Count(value, "$") >= 3 || hasPrefixFold(value, "$env:") {
			return true
		}
	case ',', ')', '}', ']', ':', '\\':
		return true
	case '%', '@', '_':
		if last == value[0] {
			return true
		}
	}
	isField := last == '}' && strings.Contains(value, "{")
	return isField || holdsAny(value, templates) || strings.HasPrefix(value, "ENC[") || strings.HasPrefix(value, "arn:") || strings.HasPrefix(value, "env:")
}

// isExpression is true for a call, an index, a generic type or a field, as a program writes them.
func isExpression(value string) bool {
	value = strings.TrimLeft(value, "&*!@-+")
	end := dotted.end(value, 0, len(value))
	next := byteAt(value, end)
	isChain := strings.HasPrefix(value[end:], "?.") || strings.HasPrefix(value[end:], "::") || strings.HasPrefix(value[end:], "!.")
	if isChain || isOneOf(next, "([{<>|,;)") {
		return true
	}
	if next == '$' && digit[byteAt(value, end+1)] && isOneOf(byteAt(value, digit.end(value, end+1, 2)), "\x00.(") {
		return true // a bundler's name
	}
	if _, last := cutLastWord(value); word.all(value) && isAnyOf(last, typeWords) && upper[last[0]] {
		return letter[value[len(value)-1]] // such as Ed25519PrivateKey
	}
	if strings.HasPrefix(value, "/") && strings.ContainsAny(value, "[(^") {
		return true // a regular expression
	}
	name := strings.TrimRight(value, "!?:")
	isField := strings.Contains(name, ".") && dotted.all(name) && !digit[byteAt(name, 0)]
	return isField && (len(name) < 32 || isWordy(name))
}

// isMask is true where one character makes up most of a value, as in xxxxxxxx.
func isMask(value string) bool {
	var counts [256]int32
	most := int32(0)
	for i := range len(value) {
		counts[value[i]]++
		most = max(most, counts[value[i]])
	}
	return int(most)*10 >= len(value)*7
}

// isRandom is true for a long value that a machine made.
func isRandom(value string) bool {
	if len(value) < 16 || letter.count(value) == 0 || isConstant(value) {
		return false
	}
	if utf8.RuneCountInString(value) < len(value) {
		return false
	}
	hasSigns := digit.count(value) > 0 || (len(value) >= 24 && upper.count(value) > 0 && base64Any.all(strings.TrimRight(value, "=")))
	return numbersIn(value) >= 4 || (hasSigns && !isWordy(value))
}

// numbersIn counts the digits that a letter follows, which names seldom have.
func numbersIn(value string) int {
	numbers := 0
	for i := range len(value) {
		if digit[value[i]] && letter[byteAt(value, i+1)] {
			numbers++
		}
	}
	return numbers
}

// isWordy is true where words make up most of a value.
func isWordy(value string) bool {
	inWords := 0
	for at := 0; at < len(value); {
		end := lower.end(value, at, len(value))
		if n := end - at; n >= 3 && n <= 18 {
			inWords += n
			if upper[byteAt(value, at-1)] {
				inWords++
			}
		}
		at = end + 1
	}
	return inWords*2 > alnum.count(value)
}

// isStock is true for a value that only stands for a secret, such as changeme or my-api-key.
func isStock(value string) bool {
	if containsAny(value, hints) {
		return true
	}
	if digit.count(value) > 0 {
		return false
	}
	for rest, last := cutLastWord(value); last != ""; rest, last = cutLastWord(rest) {
		if !isAnyOf(last, stockWords) {
			return false
		}
	}
	return true
}

// isConstant is true for a name such as DB_PASSWORD.
func isConstant(value string) bool {
	return lower.count(value) == 0 && word.all(value) && strings.Contains(value, "_") && digit.count(value)*4 < len(value)
}

var keyFiles = strings.Fields(".pem .key .json .txt .crt .p12 .yaml .yml .env .js .ts .go .py")

func isPath(value string) bool {
	isRooted := value[0] == '/' || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value, "~/")
	return isRooted || strings.Count(value, "/") >= 2 || endsInAny(value, keyFiles)
}

// isVersion is true for what a list of dependencies gives a package such as auth-token.
func isVersion(value string) bool {
	numbers, _, _ := strings.Cut(strings.TrimLeft(value, "v~>="), "-")
	return strings.Count(numbers, ".") == 2 && digit.count(numbers) == len(numbers)-2
}

func isUUID(value string) bool {
	return len(value) == 36 && hex.count(value) == 32 && strings.Count(value, "-") == 4
}

// decodeValue reads a quoted value's escapes.
func decodeValue(value string) string {
	if nextEscape(value, 0) < 0 {
		return value
	}
	return string(appendDecoded(nil, value))
}
