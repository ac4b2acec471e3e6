package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
)

// A Pattern describes commands in the form of one: "git push --force|-f".
type Pattern struct {
	programs    Words
	subcommands []Words
	flags       []Flags
	operands    []Words

	initials [256]bool // that a program's name may have, which rule out most commands at once
}

// Words are alternatives for one word.
type Words []glob.Pattern

// Flags are alternatives for one flag.
type Flags []flagPattern

type flagPattern struct {
	name  glob.Pattern
	value glob.Pattern // nil for any, or none
}

// operators are what a shell would not pass to a program.
var operators = []string{"|", "||", "&&", "&", ";", ">", ">>", "<"}

// Compile reads a pattern. It fails on one that no command could match.
func Compile(text string) (*Pattern, error) {
	words := strings.Fields(text)
	if len(words) == 0 || words[0][0] == '-' || strings.Contains(words[0], "=") {
		return nil, errors.New("a command starts with its program, such as git push --force")
	}
	for _, word := range words {
		if slices.Contains(operators, word) || strings.HasSuffix(word, ";") {
			return nil, errors.New("write one simple command, and alternatives as a|b with no spaces; for a pipe use piped_into, and for a redirection writes")
		}
		if strings.ContainsAny(word, "\"'`$^(),") || strings.Contains(word, `\s`) {
			return nil, fmt.Errorf("%q is not how a program gets a word; leave out quotes, variables and commas, and use * for any text", word)
		}
	}
	programs, err := CompileWords(strings.ToLower(words[0]))
	if err != nil {
		return nil, err
	}
	p := &Pattern{programs: programs, initials: programs.initials()}
	first, _, _ := strings.Cut(words[0], "|")
	return p, p.addWords(programNamed(first), words[1:])
}

func (p *Pattern) addWords(known *program, words []string) error {
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		first, _, _ := strings.Cut(word, "|")
		if len(first) < 2 || first[0] != '-' {
			if err := p.addOperand(known, word); err != nil {
				return err
			}
			if sub := known.subcommands[first]; sub != nil {
				known = sub
			}
			continue
		}
		alternatives, err := CompileFlags(word)
		if err != nil {
			return err
		}
		if known.roles[first].takesValue() && len(words) > 0 && words[0][0] != '-' {
			alternatives = alternatives.withValues(words[0])
			words = words[1:]
		}
		p.flags = append(p.flags, alternatives)
	}
	return nil
}

// addOperand takes a word for a subcommand if it comes before every flag, and the program can have one.
func (p *Pattern) addOperand(known *program, word string) error {
	if known.foldsCase {
		word = strings.ToLower(word)
	}
	alternatives, err := CompileWords(word)
	takesOnlyFiles := known.files != nil && len(known.subcommands) == 0 && len(p.subcommands) == 0 && !known.interprets
	awaitsSubcommand := len(known.subcommands) > 0
	if !awaitsSubcommand && (len(p.flags) > 0 || takesOnlyFiles) {
		p.operands = append(p.operands, alternatives)
	} else {
		p.subcommands = append(p.subcommands, alternatives)
	}
	return err
}

// CompileWords reads alternatives such as "main|release/*".
func CompileWords(text string) (Words, error) {
	var words Words
	for word := range strings.SplitSeq(text, "|") {
		if word == "" {
			return nil, fmt.Errorf("%q has an empty alternative; write a|b, with no spaces", text)
		}
		words = append(words, glob.New(word))
	}
	return words, nil
}

// CompileFlags reads alternatives such as "--force|-f" or "--method=DELETE".
func CompileFlags(text string) (Flags, error) {
	var all Flags
	for word := range strings.SplitSeq(text, "|") {
		name, value, hasValue := strings.Cut(word, "=")
		if !strings.HasPrefix(name, "-") || strings.Trim(name, "-") == "" || strings.ContainsAny(name, " \t") {
			return nil, fmt.Errorf("%q is not one flag; write it as -f, --force or --method=DELETE", word)
		}
		f := flagPattern{name: glob.New(name)}
		if hasValue {
			f.value = glob.New(value)
		}
		all = append(all, f)
	}
	return all, nil
}

func (all Flags) withValues(values string) Flags {
	var combined Flags
	for _, f := range all {
		for value := range strings.SplitSeq(values, "|") {
			combined = append(combined, flagPattern{name: f.name, value: glob.New(value)})
		}
	}
	return combined
}

// NamesPath reports whether the program is written with a folder.
func (p *Pattern) NamesPath() bool {
	return slices.ContainsFunc(p.programs, func(program glob.Pattern) bool {
		return strings.Contains(strings.Join(program, ""), "/")
	})
}

// Match reports whether text is one of the alternatives.
func (w Words) Match(text string) bool {
	for _, pattern := range w {
		if pattern.Match(text) {
			return true
		}
	}
	return false
}

// initials has the first bytes of the texts that may match.
func (w Words) initials() (table [256]bool) {
	for _, pattern := range w {
		prefix := pattern.Prefix()
		for c := range table {
			table[c] = table[c] || prefix == "" || int(prefix[0]) == c
		}
	}
	return table
}

// AlwaysExcuse reports whether every command that matches p has one of the flags.
func (all Flags) AlwaysExcuse(p *Pattern) bool {
	isOutside := func(needed flagPattern) bool {
		return !slices.ContainsFunc(all, func(f flagPattern) bool { return f.value == nil && slices.Equal(f.name, needed.name) })
	}
	return slices.ContainsFunc(p.flags, func(needed Flags) bool { return !slices.ContainsFunc(needed, isOutside) })
}
