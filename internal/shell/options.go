package shell

import (
	"slices"
	"strings"
)

// options says how a program reads its flags. Each list is separated by spaces.
type options struct {
	valued   string // flags that take a value
	attached string // short flags whose value, if any, is in the same word
	last     string // flags after which every word is an operand
	anywhere bool   // flags may follow operands
}

type flag struct {
	name  string
	value Word
}

type flags []flag

func isFlag(text string) bool {
	return len(text) > 1 && text[0] == '-'
}

func listed(list, name string) bool {
	if !strings.Contains(list, name) {
		return false
	}
	for item := range strings.SplitSeq(list, " ") {
		if item == name {
			return name != ""
		}
	}
	return false
}

// value is that of the last flag in the list.
func (all flags) value(list string) (Word, bool) {
	for _, f := range slices.Backward(all) {
		if listed(list, f.name) {
			return f.value, true
		}
	}
	return Word{}, false
}

func (all flags) has(list string) bool {
	_, found := all.value(list)
	return found
}

// parse separates flags from operands, as getopt does.
func (o options) parse(args []Word) (flags, []Word) {
	var found flags
	var operands []Word
	for len(args) > 0 {
		arg := args[0]
		if arg.Text == "--" {
			args = args[1:]
			break
		}
		if !isFlag(arg.Text) && !o.anywhere {
			break
		}
		args = args[1:]
		if !isFlag(arg.Text) {
			operands = append(operands, arg)
			continue
		}
		more, needsValue := o.parseWord(arg)
		if needsValue && len(args) > 0 {
			more[len(more)-1].value = args[0]
			args = args[1:]
		}
		found = append(found, more...)
		if more.has(o.last) {
			break
		}
	}
	if operands == nil {
		return found, args
	}
	return found, append(operands, args...)
}

// parseWord gives the flags in a word, and whether the next word is the last one's value.
func (o options) parseWord(arg Word) (flags, bool) {
	if strings.HasPrefix(arg.Text, "--") {
		name, value, given := strings.Cut(arg.Text, "=")
		name = o.complete(name)
		return flags{{name, arg.withText(value)}}, !given && listed(o.valued, name)
	}
	var found flags
	for i := 1; i < len(arg.Text); i++ {
		name := "-" + arg.Text[i:i+1]
		if listed(o.valued, name) || listed(o.attached, name) {
			rest := arg.Text[i+1:]
			return append(found, flag{name, arg.withText(rest)}), rest == "" && listed(o.valued, name)
		}
		if !found.has(name) {
			found = append(found, flag{name: name})
		}
	}
	return found, false
}

// complete spells out a long flag that is cut short within its last word.
func (o options) complete(name string) string {
	if listed(o.valued, name) {
		return name
	}
	for item := range strings.SplitSeq(o.valued, " ") {
		if rest, ok := strings.CutPrefix(item, name); ok && !strings.HasPrefix(rest, "-") {
			return item
		}
	}
	return name
}
