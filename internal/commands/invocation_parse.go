package commands

import (
	"slices"
	"strings"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/shell"
)

// parse sorts the arguments into flags and operands.
func (v *Invocation) parse(args []shell.Word) {
	if v.program.bareCluster && len(args) > 0 && !strings.HasPrefix(args[0].Text, "-") {
		args = slices.Clone(args)
		args[0].Text = "-" + args[0].Text
	}
	flagsEnded := false
	after := ""
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		switch {
		case !flagsEnded && strings.HasPrefix(word.Text, shell.OptionalFlags):
			v.addOptionalFlags(word)
			v.addOperand(withText(word, shell.Unknown), after)
			after = ""
		case flagsEnded || len(word.Text) < 2 || word.Text[0] != '-':
			v.addOperand(word, after)
			after = ""
			flagsEnded = flagsEnded || (v.program.flagsFirst && len(v.operands) > v.subcommands)
		case word.Text == "--":
			flagsEnded = true
			after = ""
		default:
			args = v.addFlags(word, args)
			after = v.openFlag(args)
		}
	}
}

func (v *Invocation) addOperand(word shell.Word, after string) {
	isFirst := len(v.operands) == v.subcommands
	if isFirst && v.program.toolchains && strings.HasPrefix(word.Text, "+") {
		return
	}
	if after != "" && slices.Contains(neverValues, word.Text) {
		after = ""
	}
	if v.program.foldsCase {
		word.Text = strings.ToLower(word.Text)
	}
	v.operands = append(v.operands, operand{Word: word, after: after})
	if !isFirst {
		return
	}
	if sub := v.program.subcommands[word.Text]; sub != nil {
		v.program = sub
		v.subcommands++
	} else if v.program.otherwise != nil {
		v.program = v.program.otherwise
		v.subcommands++
	}
}

// addOptionalFlags adds those of ${name:+--flag}.
func (v *Invocation) addOptionalFlags(word shell.Word) {
	first := len(v.flags)
	for text := range strings.SplitSeq(word.Text, shell.Unknown) {
		if len(text) > 1 && text[0] == '-' {
			v.addFlags(withText(word, text), nil)
		}
	}
	for i := first; i < len(v.flags); i++ {
		v.flags[i].isOptional = true
	}
}

// neverValues are subcommands so usual that they are not taken for an unknown flag's value.
var neverValues = []string{"run", "exec", "help"}

// openFlag returns the last flag if the tables do not say whether the next word is its value.
func (v *Invocation) openFlag(rest []shell.Word) string {
	last := &v.flags[len(v.flags)-1]
	if last.hasValue || len(rest) == 0 {
		return ""
	}
	last.next = rest[0].Text
	if last.role != unlisted || v.program.complete {
		return ""
	}
	return last.name
}

// addFlags adds the flags in a word, and returns the words that it did not take for values.
func (v *Invocation) addFlags(word shell.Word, rest []shell.Word) []shell.Word {
	name, value, hasValue := strings.Cut(word.Text, "=")
	if word.Text[1] != '-' && !v.program.wholeWords {
		return v.addCluster(word, name, rest)
	}
	f := flag{hasValue: hasValue, value: withText(word, value)}
	f.name, f.role = v.program.longFlag(name)
	return v.addFlag(f, rest)
}

func (v *Invocation) addCluster(word shell.Word, cluster string, rest []shell.Word) []shell.Word {
	for letters := word.Text[1:]; letters != ""; {
		_, size := utf8.DecodeRuneInString(letters)
		f := flag{name: shortName(letters[:size]), cluster: cluster}
		f.role = v.program.roles[f.name]
		letters = letters[size:]
		takesRest := (f.role.takesValue() && !v.program.bareCluster) || f.role == attached
		if letters != "" && (takesRest || letters[0] == '=') {
			f.value = withText(word, strings.TrimPrefix(letters, "="))
			f.hasValue = true
			letters = ""
		}
		rest = v.addFlag(f, rest)
	}
	return rest
}

func (v *Invocation) addFlag(f flag, rest []shell.Word) []shell.Word {
	if !f.hasValue && f.role.takesValue() && len(rest) > 0 {
		f.value = rest[0]
		f.hasValue = true
		rest = rest[1:]
	}
	v.flags = append(v.flags, f)
	return rest
}

// shortNames saves an allocation for each letter of a cluster.
var shortNames = func() (names [utf8.RuneSelf]string) {
	for c := range names {
		names[c] = "-" + string(rune(c))
	}
	return names
}()

func shortName(letter string) string {
	if letter[0] < utf8.RuneSelf {
		return shortNames[letter[0]]
	}
	return "-" + letter
}
