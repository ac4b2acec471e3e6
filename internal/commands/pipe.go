package commands

import (
	"slices"

	"toolgate.example/toolgate/internal/shell"
)

// shells run their input, or their arguments, as commands.
var shells = []string{"sh", "bash", "dash", "zsh", "ksh", "ash", "eval", "source", "."}

// feeders are the commands whose output v is given. For a shell or an
// interpreter, they are only those whose output it runs.
func (v *Invocation) feeders() []*shell.Command {
	switch {
	case v.RunsUnknown && v.Wraps:
		return v.Script
	case v.RunsUnknown:
		return slices.Concat(v.Script, v.Input)
	case slices.Contains(shells, v.Program):
		return nil
	case !v.program.interprets:
		return upstream(v.Command)
	case v.runsInput():
		return v.Input
	}
	for _, f := range v.flags {
		if f.role == pattern || f.role == script {
			return f.value.From
		}
	}
	return v.operands[0].From
}

func upstream(c *shell.Command) []*shell.Command {
	found := slices.Clip(c.Input)
	for _, arg := range c.Args {
		found = append(found, arg.From...)
	}
	return found
}

// A Tracer follows pipes and substitutions back to a command of some kind.
// It visits each command once, however many it is asked about.
type Tracer struct {
	// Wanted tells the kind.
	Wanted func(*Invocation) bool

	sources map[*shell.Command]*Invocation
}

// Source returns a wanted command whose output reaches v, through any filters, or nil.
func (t *Tracer) Source(v *Invocation) *Invocation {
	return t.among(v.line, v.feeders())
}

func (t *Tracer) among(line *Line, feeders []*shell.Command) *Invocation {
	for _, feeder := range feeders {
		if source := t.behind(line, feeder); source != nil {
			return source
		}
	}
	return nil
}

func (t *Tracer) behind(line *Line, c *shell.Command) *Invocation {
	source, isSeen := t.sources[c]
	if isSeen {
		return source
	}
	if t.sources == nil {
		t.sources = map[*shell.Command]*Invocation{}
	}
	t.sources[c] = nil
	source = line.invocationOf(c)
	if source == nil || !t.Wanted(source) {
		source = t.among(line, upstream(c))
	}
	t.sources[c] = source
	return source
}

// setUpPrograms print lines for a shell to run, as their manuals advise: eval "$(pyenv init -)".
// That is no more than sourcing a file.
var setUpPrograms = []string{
	"ssh-agent", "gpg-agent", "keychain", "dircolors", "lesspipe", "direnv", "brew", "conda", "mamba", "micromamba",
	"pyenv", "rbenv", "nodenv", "goenv", "jenv", "fnm", "mise", "asdf", "opam", "luarocks", "poetry", "pdm",
	"starship", "zoxide", "minikube", "docker-machine", "register-python-argcomplete",
}

// HidesCommands reports whether v runs commands that are neither in the text nor in a file.
func (v *Invocation) HidesCommands() bool {
	if v.Program == "git" {
		return slices.ContainsFunc(v.flags, definesAlias)
	}
	if !v.RunsUnknown || v.Wraps {
		return v.hidesShell
	}
	feeders := v.feeders()
	return len(feeders) == 0 || slices.ContainsFunc(feeders, func(c *shell.Command) bool { return !printsKnownScript(c) })
}

func printsKnownScript(c *shell.Command) bool {
	if c.Wraps && (c.Program == "sudo" || slices.Contains(plainWrappers, c.Program)) {
		return true // what it starts is a feeder too
	}
	if len(c.Args) > 0 && c.Args[0].Text == "completion" {
		return true
	}
	showsFiles := c.Program == "cat" && len(c.Args) > 0 && len(upstream(c)) == 0
	return showsFiles || slices.Contains(setUpPrograms, c.Program)
}
