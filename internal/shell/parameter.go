package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// selection is what a parameter expansion names, before its operator.
type selection struct {
	values    []Word
	list      string // "@" or "*" for all of an array
	inherited bool   // from the environment, where it is taken to be unset if it has a default
}

func (e *expander) parameter(b *builder, exp *syntax.ParamExp, mode quoting) {
	selected := e.selection(exp)
	switch {
	case exp.Length:
		b.add(unknownWord)
		return
	case exp.Slice != nil:
		selected.values = e.slice(exp, selected)
	case exp.Repl != nil:
		selected.values = e.replace(exp.Repl, selected.values)
	case exp.Exp == nil:
	case exp.Exp.Op >= syntax.AlternateUnset && exp.Exp.Op <= syntax.AssignUnsetOrNull:
		if e.fallback(b, exp, &selected, mode) {
			return
		}
	default:
		selected.values = e.edit(exp.Exp, selected.values)
	}
	if selected.list == "" || !b.splits || (selected.list == "*" && mode >= inQuotes) {
		e.value(b, e.joinList(selected), mode)
		return
	}
	for i, value := range selected.values {
		if i > 0 {
			b.end()
		}
		e.value(b, value, mode)
		b.current.Splits = b.current.Splits || value.Splits
	}
}

func (e *expander) joinList(selected selection) Word {
	separator := " "
	if selected.list == "*" {
		separators := e.separators()
		if !isASCII(separators) {
			return unknownWord
		}
		separator = separators[:min(1, len(separators))]
	}
	return joinWords(selected.values, separator)
}

func (e *expander) selection(exp *syntax.ParamExp) selection {
	unknown := selection{values: []Word{unknownWords}}
	if exp.Param == nil {
		return unknown
	}
	name := exp.Param.Value
	index := literalIndex(exp.Index)
	e.arithmetic(exp.Index)
	if exp.Excl {
		target := e.scalar(e.state, name).Text
		e.subscript(target)
		if exp.Names != 0 || exp.Index != nil || !syntax.ValidName(target) {
			unknown.list = "@"
			return unknown
		}
		name = target
	}
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		name = parameters
		index = strconv.Itoa(position - 1)
	} else if name == "@" || name == "*" {
		index = name
		name = parameters
	}
	values, inherited := e.lookup(e.state, name)
	if index == "@" || index == "*" {
		if name == parameters && inherited { // a tool gives its command no arguments
			values = nil
		}
		e.spend(weight(values))
		return selection{values: values, list: index, inherited: inherited}
	}
	position, err := strconv.Atoi(index)
	if err != nil || isPadded(index) {
		return unknown
	}
	e.spend(min(position, len(values)))
	return selection{values: element(values, position), inherited: inherited}
}

// literalIndex is a subscript as it is written, or "" if it is an expression.
func literalIndex(index syntax.ArithmExpr) string {
	if index == nil {
		return "0"
	}
	if word, ok := index.(*syntax.Word); ok {
		return word.Lit()
	}
	return ""
}

// element is the value at a position, if it is set.
func element(values []Word, position int) []Word {
	if position < 0 || !allSingle(values[:min(position, len(values))]) {
		return []Word{unknownWord}
	}
	if position >= len(values) {
		return nil
	}
	return values[position : position+1]
}

func allSingle(words []Word) bool {
	return !slices.ContainsFunc(words, func(word Word) bool { return !word.single() })
}

// fallback follows ${a:-b}, ${a:=b}, ${a:+b} and ${a:?b}. It reports whether
// it has added the result.
func (e *expander) fallback(b *builder, exp *syntax.ParamExp, selected *selection, mode quoting) bool {
	operator := exp.Exp.Op.String()
	kind := strings.TrimPrefix(operator, ":")
	text := joinWords(selected.values, " ").Text
	missing := len(selected.values) == 0 || (text == "" && kind != operator)
	unsure := text != "" && strings.ReplaceAll(text, Unknown, "") == ""
	if selected.inherited && kind != "+" && kind != "?" && exp.Exp.Word != nil {
		missing = true
		unsure = false
	}
	usesOperand := !unsure && kind != "?" && missing == (kind != "+")
	if usesOperand && kind != "=" {
		b.begun = b.begun || mode >= inQuotes
		if exp.Exp.Word != nil {
			e.parts(b, exp.Exp.Word.Parts, max(mode, inOperand))
		}
		return true
	}
	before := e.state
	operand := e.join(exp.Exp.Word, mode)
	if e.state != before {
		e.state = e.state.merge(before)
	}
	switch {
	case kind == "=" && (exp.Index != nil || exp.Excl):
		e.state = e.state.forget()
		selected.values = []Word{unknownWord}
	case kind == "=" && usesOperand:
		e.set(exp.Param.Value, operand)
		selected.values = []Word{operand}
	case unsure && kind == "+" && isFlag(operand.Text):
		flags := Unknown + Unknown + strings.Join(strings.Fields(operand.Text), Unknown) + Unknown
		selected.values = []Word{{Text: flags, Splits: true, From: slices.Concat(selected.values[0].From, operand.From)}}
	case unsure:
		selected.values = []Word{{Text: Unknown, Splits: true, From: slices.Concat(selected.values[0].From, operand.From)}}
	}
	return false
}
