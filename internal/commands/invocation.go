package commands

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// An Invocation is a simple command, read as its program would read it.
type Invocation struct {
	*shell.Command
	// Files are those that it and its redirections touch.
	Files []File

	name     string // the program, as patterns spell it
	line     *Line
	program  *program // of the last subcommand that the tables know
	flags    []flag
	operands []operand
	// subcommands is how many of the operands led to program.
	subcommands int
	dir         string
	// mayRunOthers says that a script for sed or awk may start a program.
	mayRunOthers bool
	mayBeName    bool // it is guessed, and no -- comes before it
	hidesShell   bool // its words start a shell whose script could not be read
	isCaptured   bool // its output only sets variables
	isDashed     bool // it is written git-push, for git push
}

// A flag is one option, out of its cluster.
type flag struct {
	name     string // with its dashes
	cluster  string // the word that a letter came from, such as -rf
	value    shell.Word
	hasValue bool
	role     role
	// next is the word after a flag that may or may not take a value.
	next string
	// isOptional says that it may not be given at all.
	isOptional bool
}

// An operand is a word that is no flag. Subcommands are operands too.
type operand struct {
	shell.Word
	// after is the flag before it, if that may have taken it for its value.
	after string
}

// A Line is the simple commands of one text.
type Line struct {
	Commands []Invocation
	// Guessed are those that unknown programs may start. They are for rules that refuse.
	Guessed []Invocation

	start         string
	clonedGit     string
	guessedShells int
	byCommand     map[*shell.Command]*Invocation
	found         map[*shell.Command][]shell.Word
}

// Read reads commands that start in a folder, which may be relative or empty.
func Read(commands []*shell.Command, folder string) *Line {
	line := &Line{Commands: make([]Invocation, len(commands)), start: folder}
	spare := newArena(commands)
	for i, command := range commands {
		v := &line.Commands[i]
		*v = Invocation{Command: command, name: plainName(command.Program), line: line, dir: command.Dir}
		spare.lend(v)
		v.read()
		spare.takeBack(v)
	}
	for i := range line.Commands {
		if v := &line.Commands[i]; v.name == "export" || (v.name == "env" && v.Wraps) {
			line.loadsVariables(v)
		}
	}
	return line
}

// invocation reads a command that is not among the line's own.
func (l *Line) invocation(command *shell.Command) Invocation {
	v := Invocation{Command: command, name: plainName(command.Program), line: l, dir: command.Dir}
	v.read()
	return v
}

func (v *Invocation) read() {
	args := v.Args
	if sub, isDashed := strings.CutPrefix(v.name, "git-"); isDashed && programNamed("git").subcommands[sub] != nil {
		v.name = "git"
		v.isDashed = true
		args = slices.Concat([]shell.Word{{Text: sub}}, args)
	}
	v.program = programNamed(v.name)
	v.parse(args)
	v.listFiles()
}

// invocationOf returns nil for a command of another line.
func (l *Line) invocationOf(command *shell.Command) *Invocation {
	if l.byCommand == nil {
		l.byCommand = make(map[*shell.Command]*Invocation, len(l.Commands))
		for i := range l.Commands {
			l.byCommand[l.Commands[i].Command] = &l.Commands[i]
		}
	}
	return l.byCommand[command]
}

func withText(word shell.Word, text string) shell.Word {
	word.Text = text
	return word
}

// has reports whether one of the flags is given.
func (v *Invocation) has(names ...string) bool {
	return slices.ContainsFunc(v.flags, func(f flag) bool { return slices.Contains(names, f.name) })
}

// valueOf returns the value of the last of these flags.
func (v *Invocation) valueOf(names ...string) (shell.Word, bool) {
	for _, f := range slices.Backward(v.flags) {
		if f.hasValue && slices.Contains(names, f.name) {
			return f.value, true
		}
	}
	return shell.Word{}, false
}

// rest is the operands after the known subcommands.
func (v *Invocation) rest() []operand { return v.operands[v.subcommands:] }

// FlagNames lists the flags one by one, each with the value that it took.
func (v *Invocation) FlagNames() []string {
	names := make([]string, len(v.flags))
	for i, f := range v.flags {
		names[i] = f.name
		if f.hasValue {
			names[i] += "=" + f.value.Text
		}
	}
	return names
}
