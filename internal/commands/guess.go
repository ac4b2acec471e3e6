package commands

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// These keep the work linear in the size of the text.
const (
	maxWholeGuesses = 8  // guesses in one command that get all the words after them
	maxGuessWords   = 32 // the words that each later guess gets
	maxGuessedShell = 16 // shells in one text whose scripts are read
)

// runners are known programs that may start a command in ways that package shell does not follow.
var runners = []string{"docker", "podman", "kubectl", "oc", "npm", "pnpm", "yarn", "bun"}

// Names is a set of programs.
type Names struct {
	exact    map[string]bool
	patterns Words
}

// Add adds the programs that a pattern names. A bare * names none.
func (n *Names) Add(p *Pattern) {
	if n.exact == nil {
		n.exact = map[string]bool{}
	}
	for _, name := range p.programs {
		if name.IsExact() {
			n.exact[name.Prefix()] = true
		} else if strings.Join(name, "") != "" {
			n.patterns = append(n.patterns, name)
		}
	}
}

// Guess fills in Guessed. Any program may be a wrapper, as in "retry 3 git push",
// so each of its words that names a program of interest may start a command.
func (l *Line) Guess(named *Names) {
	for i := range l.Commands {
		if v := &l.Commands[i]; v.mayWrap() {
			v.guess(named, v)
		}
	}
}

func (v *Invocation) mayWrap() bool {
	if v.Wraps || v.Function || len(v.Args) == 0 {
		return false
	}
	return (v.program == unknownProgram && v.name != "command") || slices.Contains(runners, v.name)
}

// guess looks among v's words. origin is the command of the text that they come from.
func (v *Invocation) guess(named *Names, origin *Invocation) {
	count := 0
	for i, word := range v.Args {
		base := word.Text[strings.LastIndexByte(word.Text, '/')+1:]
		name := plainName(base)
		if slices.Contains(guessedShells, name) && v.guessShell(v.Args[i:], named, origin) {
			return
		}
		known := programs()[name]
		touchesFiles := known != nil && known.files != nil && i+1 < len(v.Args)
		if !touchesFiles && !named.exact[name] && !named.patterns.Match(name) {
			continue
		}
		args := v.Args[i+1:]
		count++
		if count > maxWholeGuesses {
			args = args[:min(len(args), maxGuessWords)]
		}
		guessed := v.line.invocation(&shell.Command{Program: base, Path: word, Args: args, Dir: v.Dir, Input: v.Input, Stdin: v.Stdin})
		guessed.mayBeName = i == 0 || v.Args[i-1].Text != "--"
		v.line.Guessed = append(v.line.Guessed, guessed)
		if !guessed.mayBeName && touchesFiles {
			return // the rest is that program's own, as in: run -- echo npm publish
		}
	}
}

var guessedShells = []string{"sh", "bash", "dash", "zsh"}

// guessShell reads words such as sh -c 'script', and reports whether they are that.
func (v *Invocation) guessShell(words []shell.Word, named *Names, origin *Invocation) bool {
	if len(words) < len([]string{"sh", "-c", "script"}) || !strings.HasPrefix(words[1].Text, "-") {
		return false
	}
	v.line.guessedShells++
	if v.line.guessedShells > maxGuessedShell {
		origin.hidesShell = true
		return true
	}
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.String()
	}
	read, err := shell.ReadArgs(texts)
	if err != nil {
		origin.hidesShell = true
		return true
	}
	for _, command := range read {
		if rest, isRelative := strings.CutPrefix(command.Dir, shell.Start); isRelative {
			command.Dir = v.Dir + rest
		}
		guessed := v.line.invocation(command)
		v.line.Guessed = append(v.line.Guessed, guessed)
		if guessed.mayWrap() {
			guessed.guess(named, origin)
		}
	}
	return len(read) > 1
}

// MayBeName reports whether a pattern has only a program's name to go by, and v
// may be that name used as data, as in "docker build -t NAME .".
func (p *Pattern) MayBeName(v *Invocation) bool {
	return v.mayBeName && len(p.subcommands)+len(p.flags)+len(p.operands) == 0
}
