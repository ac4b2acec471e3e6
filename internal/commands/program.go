package commands

import (
	"maps"
	"strings"
	"sync"
)

// A role is what a program makes of a flag's value.
type role uint8

const (
	unlisted role = iota
	noValue
	attached // an optional value, only ever in the same word
	text     // nothing that a rule on paths cares about
	folder   // where the program's relative paths start
	runs     // another program, or a setting that can name one
	pattern  // stands in for the first operand, as grep's -e does
	script   // a file that stands in for the first operand, as sed's -f does
	include  // a glob of the files to read
	read     // a file that is shown or sent
	upload   // text in which @file is sent
	written  // a file that is written
)

func (r role) takesValue() bool { return r >= text }

// flags lists flags by their role, with spaces between them.
type flags map[role]string

// A program is what is known of a program or a subcommand.
type program struct {
	flags flags
	// files finds the files among the operands. If it is nil, any of them may be opened.
	files func(*Invocation)

	complete    bool // an unlisted flag takes no value
	abbreviates bool // the start of a long flag will do
	wholeWords  bool // -name is one flag, and the same as --name
	flagsFirst  bool // the first operand ends the flags
	bareCluster bool // the first word is a cluster even without a dash, and its values follow it
	toolchains  bool // +name may come before the subcommand
	foldsCase   bool // its operands mean the same in any letter case
	quiet       bool // it does not show its standard input
	interprets  bool // it runs code from its first operand, a pattern flag or else its input

	subcommands map[string]*program
	otherwise   *program // for a subcommand that is not listed

	roles map[string]role
}

// gnu is a program with GNU's conventions, whose flags with values are all listed.
func gnu(files func(*Invocation), listed flags) *program {
	return &program{flags: listed, files: files, complete: true, abbreviates: true}
}

// unknownProgram is the default: its flags may take values, and it may open any argument.
var unknownProgram = &program{}

// programs is built on first use, since most packs need none of it.
var programs = sync.OnceValue(func() map[string]*program {
	all := map[string]*program{}
	for _, table := range []map[string]*program{textPrograms(), filePrograms(), networkPrograms(), toolPrograms(), interpreters()} {
		maps.Copy(all, byName(table))
	}
	return all
})

// byName prepares a table whose keys are names with spaces between them.
func byName(table map[string]*program) map[string]*program {
	named := map[string]*program{}
	for names, p := range table {
		p.prepare()
		for name := range strings.FieldsSeq(names) {
			named[name] = p
		}
	}
	return named
}

func (p *program) prepare() {
	p.roles = map[string]role{}
	for r, names := range p.flags {
		for name := range strings.FieldsSeq(names) {
			p.roles[name] = r
		}
	}
	p.subcommands = byName(p.subcommands)
	if p.otherwise != nil {
		p.otherwise.prepare()
	}
}

// programNamed also knows a program with a version or a type, such as python3.12 or mkfs.ext4.
func programNamed(name string) *program {
	all := programs()
	if p := all[name]; p != nil {
		return p
	}
	stem, _, _ := strings.Cut(name, ".")
	if stem != "mkfs" {
		stem = strings.TrimRight(name, "0123456789.")
	}
	if p := all[stem]; p != nil {
		return p
	}
	return unknownProgram
}

// plainName is a program's name on systems that ignore letter case, or add an extension.
func plainName(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), ".exe"), ".cmd")
}

// longFlag returns a flag's whole name and its role.
func (p *program) longFlag(name string) (string, role) {
	if p.wholeWords && strings.HasPrefix(name, "--") {
		name = name[1:]
	}
	r, isListed := p.roles[name]
	if isListed || !p.abbreviates {
		return name, r
	}
	whole := ""
	for listed := range p.roles {
		if !strings.HasPrefix(listed, name) {
			continue
		}
		if whole != "" {
			return name, unlisted
		}
		whole = listed
	}
	if whole == "" {
		return name, unlisted
	}
	return whole, p.roles[whole]
}
