package shell

import (
	"slices"
	"strings"
)

// Marks stand in a word or a folder for what the text does not spell out. No
// text can hold one: Read refuses it.
const (
	// Unknown is any text, such as the output of a command.
	Unknown = "\uFDD0"
	// Home is the user's home folder: ~, ~name, $HOME.
	Home = "\uFDD1"
	// Start is the folder in which the whole text starts: $PWD before any cd.
	Start = "\uFDD2"

	// OptionalFlags starts a word of flags that may not be there, as from
	// ${name:+--flag}. Unknown comes after each.
	OptionalFlags = Unknown + Unknown + "-"

	// carriageReturn hides "\r" from the parser, which takes it for a space
	// where Bash does not.
	carriageReturn = "\uFDD3"
)

// Word is one argument, without its quotes and escapes.
type Word struct {
	// Text may hold the marks Unknown, Home and Start.
	Text string
	// Glob says that the shell would match the word against file names.
	Glob bool
	// Splits says that an unknown part may become several words, or none.
	Splits bool
	// From lists the commands whose output is in the word, or behind it for <(…).
	From []*Command

	content *stream // what is behind <(…)
}

var (
	unknownWord  = Word{Text: Unknown}
	unknownWords = Word{Text: Unknown, Splits: true}
)

func hasMark(text string) bool {
	if !strings.Contains(text, Unknown[:2]) { // the bytes that all marks start with
		return false
	}
	return slices.ContainsFunc([]string{Unknown, Home, Start, carriageReturn}, func(mark string) bool {
		return strings.Contains(text, mark)
	})
}

// single reports whether the word stays exactly one argument.
func (w Word) single() bool {
	return !w.Glob && !w.Splits
}

// literal reports whether the text is exactly what a program gets.
func (w Word) literal() bool {
	return !w.Glob && !hasMark(w.Text)
}

func (w Word) withText(text string) Word {
	w.Text = text
	return w
}

// Known reports whether no part of the word is unknown.
func (w Word) Known() bool {
	return !strings.Contains(w.Text, Unknown)
}

// String is the word for a person to read.
func (w Word) String() string {
	return Show(w.Text)
}

var shown = strings.NewReplacer(Unknown, "…", Home, "~", Start, "$PWD")

// Show spells out the marks in a word or a folder.
func Show(text string) string {
	return shown.Replace(text)
}

// Assignment is a variable that a command finds in its environment.
type Assignment struct {
	Name  string
	Value Word
}

// Redirect is a file that the shell opens for a command.
type Redirect struct {
	Path  Word
	Read  bool
	Write bool
	// Dir is the folder in which the file is opened, in the form of Command.Dir.
	Dir string
}

// Command is one simple command. One that may run with several values of a
// variable, or in several folders, is listed once for each.
type Command struct {
	// Program is the base name of Path. It is empty for bare redirections.
	Program string
	// Path is the program as it was written.
	Path Word
	// Args are the words after the program.
	Args []Word
	// Env has the assignments before the program, those of env and sudo, and
	// what the text has exported.
	Env []Assignment
	// Redirects includes those of enclosing groups, loops and wrappers.
	Redirects []Redirect
	// Dir is the clean path of the folder. It starts with "/" or with a mark.
	Dir string
	// Input lists the commands that write straight to the standard input.
	Input []*Command
	// Stdin is the standard input where the text spells it out, as in a
	// here-document. It may hold marks.
	Stdin string
	// Parent is the wrapper, shell or eval that starts the command, or nil.
	Parent *Command
	// Wraps says that what the command starts is listed too, with it as Parent.
	Wraps bool
	// Function says that Program is a function of the same text. The commands
	// of its body are listed too.
	Function bool
	// RunsUnknown marks a shell, eval or source whose script is not all in the
	// text, nor in a named file. With Wraps, its programs are known and listed,
	// and only some of their words are not.
	RunsUnknown bool
	// Script lists the commands whose output such a shell runs.
	Script []*Command

	mayRepeat bool // it is in a loop, a function or the like
	place     int  // among the distinct commands, from 1
}

// String is the command for a person to read.
func (c *Command) String() string {
	words := []string{c.Path.String()}
	for _, arg := range c.Args {
		text := arg.String()
		if text == "" || strings.ContainsAny(text, " \t\n'\"") {
			text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		}
		words = append(words, text)
	}
	return strings.Join(words, " ")
}

// Error says why a text is unreadable, and how to write it plainly.
type Error struct {
	Cause string
	Cure  string
}

func (e *Error) Error() string {
	return e.Cause + "; " + e.Cure
}
