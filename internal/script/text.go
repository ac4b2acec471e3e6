package script

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2/js"
)

// plainNumber keeps to the numbers that Go and JavaScript spell alike, with no exponent.
func plainNumber(number float64) value {
	if number == 0 {
		return 0.0
	}
	if size := math.Abs(number); size >= 1e-6 && size < 1<<53 {
		return number
	}
	return anyNumber
}

func numberOf(n *js.LiteralExpr) value {
	if !js.IsNumeric(n.TokenType) {
		return anything
	}
	digits := strings.ReplaceAll(string(n.Data), "_", "")
	if whole, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return plainNumber(float64(whole))
	}
	if number, err := strconv.ParseFloat(digits, 64); err == nil {
		return plainNumber(number)
	}
	return anyNumber
}

// textOf is String(v) for a known primitive.
func textOf(v value) (text string, isKnown bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case bool:
		return strconv.FormatBool(v), true
	case null:
		return "null", true
	case undefined:
		return "undefined", true
	default:
		return "", false
	}
}

// join turns values into strings, and joins them. Choices among them multiply.
func (w *walk) join(parts []value, separator string) value {
	ways := [][]string{nil}
	for _, part := range parts {
		options := optionsOf(part)
		if len(ways)*len(options) > maxChoices {
			return anything
		}
		var longer [][]string
		for i, option := range options {
			text, isKnown := textOf(option)
			if !isKnown || !w.spend(len(ways)) || !w.spendText(len(ways)*(len(text)+len(separator))) {
				return anyData
			}
			for _, way := range ways {
				if i < len(options)-1 { // the last option takes over the original
					w.spend(len(way))
					way = append([]string(nil), way...)
				}
				longer = append(longer, append(way, text))
			}
		}
		ways = longer
	}
	results := make([]value, len(ways))
	for i, way := range ways {
		joined := strings.Join(way, separator)
		if len(ways) > 1 && !w.spendText(len(joined)) {
			return anything
		}
		results[i] = joined
	}
	return w.either(results...)
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (w *walk) template(n *js.TemplateExpr, s *scope) value {
	var owner, tag value
	if n.Tag != nil {
		owner, tag = w.callee(n.Tag, s)
	}
	isRaw := is(tag, global("String.raw")) && !w.changesBuiltins
	piece := func(written []byte) value {
		text := lineEnds.Replace(string(written))
		if isRaw {
			return text
		}
		return w.unescape([]byte(text))
	}
	var parts []value
	for _, part := range n.List { // each is between ` or } and ${
		parts = append(parts, piece(part.Value[1:len(part.Value)-2]), w.expression(part.Expr, s))
	}
	parts = append(parts, piece(n.Tail[1:len(n.Tail)-1]))
	if n.Tag != nil && !isRaw {
		return w.escape(append(parts, owner, tag)...)
	}
	return w.join(parts, "")
}

// escapeSequence matches a surrogate pair whole, and any other escape alone.
var escapeSequence = regexp.MustCompile(`^\\(?s:u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}` +
	`|u[[:xdigit:]]{4}|u\{[[:xdigit:]]+\}|x[[:xdigit:]]{2}|\r\n|0[0-9]|.)`)

var simpleEscapes = map[string]string{
	"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\x00",
	"\n": "", "\r": "", "\r\n": "", "\u2028": "", "\u2029": "",
}

// unescape reads the inside of a string. One with half a surrogate pair or an octal escape is unknown.
func (w *walk) unescape(written []byte) value {
	if !w.spendText(len(written)) || !utf8.Valid(written) {
		return anything
	}
	rest := string(written)
	var text strings.Builder
	for {
		at := strings.IndexByte(rest, '\\')
		if at < 0 {
			return text.String() + rest
		}
		text.WriteString(rest[:at])
		sequence := rest[at:min(at+2, len(rest))]
		if len(sequence) < 2 || !strings.ContainsAny(sequence[1:], `nt"'\`) { // the usual ones need no search
			sequence = escapeSequence.FindString(rest[at:])
		}
		meaning, isKnown := meaningOf(strings.TrimPrefix(sequence, `\`))
		if !isKnown {
			return anything
		}
		text.WriteString(meaning)
		rest = rest[at+len(sequence):]
	}
}

// meaningOf reads what follows a backslash.
func meaningOf(sequence string) (meaning string, isKnown bool) {
	if simple, isSimple := simpleEscapes[sequence]; isSimple {
		return simple, true
	}
	if sequence == "" || (sequence[0] >= '0' && sequence[0] <= '9') {
		return "", false
	}
	if sequence[0] != 'u' && sequence[0] != 'x' {
		return sequence, true
	}
	first, second, isPair := strings.Cut(strings.Trim(sequence[1:], "{}"), `\u`)
	code, err := strconv.ParseInt(first, 16, 32)
	letter := rune(code)
	if isPair {
		low, _ := strconv.ParseInt(second, 16, 32) // escapeSequence has checked it
		letter = utf16.DecodeRune(letter, rune(low))
	}
	return string(letter), err == nil && utf8.ValidRune(letter)
}

// plainPattern matches a regular expression that stands for fixed text, such as /'/g.
var plainPattern = regexp.MustCompile(`^/([\w '"<>&,:;=!@#%~-]+)/(g?)$`)

// stringMethod works out the methods with which commands are usually put together. It returns nil for others.
func (w *walk) stringMethod(n *js.CallExpr, text, name string, args arguments) value {
	first, hasFirst := args.at(0).(string)
	if !w.spendText(len(text)) {
		return anything
	}
	switch {
	case name == "trim":
		return strings.TrimFunc(text, isSpace)
	case name == "trimStart":
		return strings.TrimLeftFunc(text, isSpace)
	case name == "trimEnd":
		return strings.TrimRightFunc(text, isSpace)
	case name == "split" && hasFirst && first != "" && is(args.at(1), undefined{}):
		var pieces []value
		for piece := range strings.SplitSeq(text, first) {
			pieces = append(pieces, piece)
		}
		return w.newArray(n, pieces, false)
	case name == "replace" || name == "replaceAll":
		return w.replace(n, text, name == "replaceAll", args)
	default:
		return nil
	}
}

func (w *walk) replace(n *js.CallExpr, text string, isGlobal bool, args arguments) value {
	replacement, hasReplacement := args.at(1).(string)
	if !hasReplacement || strings.Contains(replacement, "$") {
		return nil
	}
	old, _ := args.at(0).(string)
	if literal, isLiteral := n.Args.List[0].Value.(*js.LiteralExpr); isLiteral && literal.TokenType == js.RegExpToken {
		if match := plainPattern.FindStringSubmatch(string(literal.Data)); match != nil {
			old = match[1]
			isGlobal = match[2] != ""
		}
	}
	count := 1
	if isGlobal {
		count = strings.Count(text, old)
	}
	if old == "" || !w.spendText(count*len(replacement)) {
		return nil
	}
	return strings.Replace(text, old, replacement, count)
}

func isSpace(letter rune) bool {
	return (letter >= '\u2000' && letter <= '\u200a') || strings.ContainsRune(" \t\n\v\f\r\u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff", letter)
}
