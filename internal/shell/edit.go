package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxEdited is the longest value on which ${a%b} and its like are worked out.
const maxEdited = 256

func (e *expander) slice(exp *syntax.ParamExp, selected selection) []Word {
	e.arithmetic(exp.Slice.Offset, exp.Slice.Length)
	offset, offsetErr := strconv.ParseUint(literalIndex(exp.Slice.Offset), 0, 16)
	length, lengthErr := strconv.ParseUint(literalIndex(exp.Slice.Length), 0, 16)
	if offsetErr != nil || lengthErr != nil || !allSingle(selected.values) {
		return []Word{unknownWords}
	}
	bounds := func(size int) (int, int) {
		if exp.Slice.Length == nil {
			return min(int(offset), size), size
		}
		return min(int(offset), size), min(int(offset+length), size)
	}
	if selected.list != "" {
		values := selected.values
		if exp.Index == nil { // the parameters count from $0
			values = slices.Concat([]Word{e.scalar(e.state, "0")}, values)
		}
		from, to := bounds(len(values))
		return values[from:to]
	}
	return e.editEach(selected.values, func(text string) string {
		from, to := bounds(len(text))
		return text[from:to]
	})
}

func (e *expander) replace(replace *syntax.Replace, values []Word) []Word {
	old := e.join(replace.Orig, unquoted).Text
	with := e.join(replace.With, unquoted).Text
	if old == "" || hasMark(old) || strings.ContainsAny(old, `*?[#%\`) || strings.ContainsAny(with, `&\`) {
		return []Word{unknownWords}
	}
	count := 1
	if replace.All {
		count = -1
	}
	return e.editEach(values, func(text string) string {
		if !e.spend(len(text) * len(with)) {
			return Unknown
		}
		return strings.Replace(text, old, with, count)
	})
}

func (e *expander) edit(exp *syntax.Expansion, values []Word) []Word {
	operand := e.join(exp.Word, unquoted).Text
	operator := exp.Op.String()
	switch {
	case operator == "@" && operand == "P":
		e.failHidden("a ${…@P} expansion")
	case operator == "^^" && operand == "":
		return e.editEach(values, strings.ToUpper)
	case operator == ",," && operand == "":
		return e.editEach(values, strings.ToLower)
	case operator == "%" && operand == "/" && len(values) == 1:
		return []Word{values[0].withText(strings.TrimSuffix(values[0].Text, "/"))}
	case listed("# ## % %%", operator) && isPlainPattern(exp.Word, operand):
		return e.editEach(values, func(text string) string {
			e.spend(len(text) * len(text) * len(operand) / stepCost)
			return trim(text, operand, operator)
		})
	}
	return []Word{unknownWords}
}

// isPlainPattern reports whether path.Match reads a pattern as Bash does.
func isPlainPattern(word *syntax.Word, pattern string) bool {
	if len(pattern) > maxEdited || hasMark(pattern) || strings.ContainsAny(pattern, `[\`) {
		return false
	}
	return !strings.ContainsAny(pattern, "*?") || word.Lit() == pattern
}

// trim removes the shortest or longest prefix (#) or suffix (%) that matches.
func trim(text, pattern, operator string) string {
	// A star of path.Match stops at a slash, so slashes are hidden from it.
	subject := strings.ReplaceAll(text, "/", "\x00")
	pattern = strings.ReplaceAll(pattern, "/", "\x00")
	for size := range len(text) + 1 {
		if len(operator) == 2 {
			size = len(text) - size
		}
		cut := subject[:size]
		kept := text[size:]
		if operator[0] == '%' {
			cut = subject[len(text)-size:]
			kept = text[:len(text)-size]
		}
		if matched, _ := path.Match(pattern, cut); matched {
			return kept
		}
	}
	return text
}

func (e *expander) editEach(values []Word, edit func(string) string) []Word {
	var edited []Word
	for _, value := range values {
		text := Unknown
		if !value.Glob && len(value.Text) <= maxEdited && isASCII(value.Text) && e.spend(stepCost) {
			text = edit(value.Text)
		}
		edited = append(edited, Word{Text: text, Splits: !value.single(), From: value.From})
	}
	return edited
}
