package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// quoting is the context of a part of a word.
type quoting int

const (
	unquoted  quoting = iota
	inOperand         // the b of an unquoted ${a:-b}, which is split
	inQuotes
	inDocument
	verbatim
)

// expander expands words in one state, which an expansion may change.
type expander struct {
	*reader
	state *state
}

func (r *reader) expander(s *state) *expander {
	return &expander{reader: r, state: s}
}

// fields expands the words of a command.
func (e *expander) fields(words []*syntax.Word) []Word {
	b := builder{splits: true, words: e.words.take(len(words))[:0]}
	for _, word := range words {
		if text, ok := plainText(word); ok && e.spend(stepCost+len(text)) {
			b.words = append(b.words, Word{Text: text})
			continue
		}
		if !hasBrace(word.Parts) {
			e.parts(&b, word.Parts, unquoted)
			b.end()
			continue
		}
		for _, choice := range e.expandBraces(word.Parts) {
			e.parts(&b, choice, unquoted)
			b.end()
		}
	}
	return b.words
}

// plainText gives a word in which nothing expands, as most are.
func plainText(word *syntax.Word) (string, bool) {
	lit, ok := word.Parts[0].(*syntax.Lit)
	if !ok || len(word.Parts) > 1 {
		return "", false
	}
	for _, c := range []byte(lit.Value) {
		if c >= '~' || c == '\\' || c == '{' || c == '*' || c == '?' || c == '[' || c == '$' {
			return "", false
		}
	}
	return lit.Value, true
}

// join expands a word that stays one, such as the value of an assignment.
func (e *expander) join(word *syntax.Word, mode quoting) Word {
	var b builder
	if word != nil {
		e.parts(&b, word.Parts, mode)
	}
	return b.word()
}

func (e *expander) parts(b *builder, word parts, mode quoting) {
	if !e.enter() {
		return
	}
	defer e.leave()
	for i, part := range word {
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if i > 0 && mode != verbatim && continuesDollar(word[i-1], text) {
				e.failHidden("a line that is continued after a $")
			}
			if i == 0 && mode <= inOperand {
				text = e.tilde(b, text, len(word) == 1)
			}
			e.literal(b, restoreReturns(text), mode)
		case *syntax.SglQuoted:
			e.singleQuoted(b, part, mode)
		case *syntax.DblQuoted:
			b.begun = b.begun || len(part.Parts) == 0
			e.parts(b, part.Parts, inQuotes)
		case *syntax.ParamExp:
			e.parameter(b, part, mode)
		case *syntax.CmdSubst:
			output := e.capture(part.Stmts, e.state).take()
			output.Text = strings.TrimRight(strings.ReplaceAll(output.Text, "\x00", ""), "\n")
			if part.TempFile || part.ReplyVar { // ${ …; } runs in the shell itself
				e.state = e.state.forget()
			}
			e.value(b, output, mode)
		case *syntax.ProcSubst:
			b.add(e.processSubstitution(part))
		case *syntax.ArithmExp:
			e.arithmetic(part.X)
			b.add(unknownWord)
		case *syntax.ExtGlob:
			if strings.ContainsAny(part.Pattern.Value, "$`<>") {
				e.failHidden("an extended glob")
			}
			b.add(Word{Text: "*", Glob: true})
		default:
			b.add(unknownWords)
		}
	}
}

func (e *expander) singleQuoted(b *builder, part *syntax.SglQuoted, mode quoting) {
	text := restoreReturns(part.Value)
	e.spend(len(text))
	if part.Dollar {
		decoded, _, _ := strings.Cut(decodeEscapes(text), "\x00")
		if hasMark(decoded) && !hasMark(text) {
			decoded = Unknown
		}
		text = decoded
	}
	if mode >= inQuotes { // in "${a:-'b'}" the quotes are text
		e.document(text, e.state)
		text = Unknown
	}
	b.add(Word{Text: text})
}

// tilde expands a ~ at the start of a word, or after the = of what looks like
// an assignment, and gives the rest.
func (e *expander) tilde(b *builder, text string, whole bool) string {
	before, after, found := strings.Cut(text, "~")
	name, assigns := strings.CutSuffix(before, "=")
	starts := before == "" || (assigns && syntax.ValidName(name))
	if !found || !starts {
		return text
	}
	user, _, slash := strings.Cut(after, "/")
	if (!slash && !whole) || strings.ContainsAny(user, `\*?[:`) {
		return text
	}
	folder := Word{Text: Home}
	switch {
	case user == "":
		folder = e.scalar(e.state, "HOME")
	case user == "+":
		folder = e.scalar(e.state, "PWD")
	case user == "-":
		folder = e.scalar(e.state, "OLDPWD")
	case !syntax.ValidName(user[:1]):
		folder = unknownWord
	}
	e.spend(len(folder.Text))
	b.add(Word{Text: before + folder.Text})
	return after[len(user):]
}

func (e *expander) literal(b *builder, text string, mode quoting) {
	e.spend(len(text))
	if mode != verbatim && hidesExpansion(text, mode) {
		e.failHidden("a continued line or a parameter's default")
	}
	switch mode {
	case verbatim:
		b.add(Word{Text: text})
	case inDocument:
		b.add(Word{Text: unescape(text, "$`\\")})
	case inQuotes:
		b.add(Word{Text: unescape(text, "$`\\\"")})
	default:
		for text != "" {
			before, after, escaped := strings.Cut(text, `\`)
			if mode == inOperand {
				e.value(b, Word{Text: before}, mode)
			} else {
				b.addUnquoted(before)
			}
			if escaped && after == "" {
				after = `\`
			}
			if escaped && after[0] != '\n' {
				b.add(Word{Text: after[:1]})
			}
			text = after[min(1, len(after)):]
		}
	}
}

// hidesExpansion reports an expansion that the parser has left in a literal.
func hidesExpansion(text string, mode quoting) bool {
	for i := 0; i+1 < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '$':
			if text[i+1] == '(' || text[i+1] == '{' || !isNotInName(rune(text[i+1])) {
				return true
			}
		case '<', '>':
			if mode <= inOperand && text[i+1] == '(' {
				return true
			}
		}
	}
	return false
}

// continuesDollar reports a $ and its expansion that the parser took for two literals.
func continuesDollar(before syntax.WordPart, text string) bool {
	lit, ok := before.(*syntax.Lit)
	return ok && lit.Value == "$" && hidesExpansion("$"+text[:min(1, len(text))], inQuotes)
}

// value adds the result of an expansion, which is split unless it is quoted.
func (e *expander) value(b *builder, value Word, mode quoting) {
	if !e.spend(stepCost + len(value.Text)*(1+len(value.From)/8) + len(value.From)) {
		return
	}
	if mode >= inQuotes || !b.splits {
		value.Splits = false
		b.add(value)
		return
	}
	separators := e.separators()
	if hasMark(separators) || !isASCII(separators) {
		b.add(Word{Text: Unknown, Splits: true, From: value.From})
		return
	}
	before := len(b.words)
	b.split(value, separators)
	e.spend((len(b.words) - before) * stepCost)
}

func (e *expander) separators() string {
	if values, _ := e.lookup(e.state, "IFS"); len(values) > 0 {
		e.spend(len(values[0].Text))
		return values[0].Text
	}
	return whitespace
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c > '~' })
}
