package commands

import (
	"path"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// Idioms in which one command makes another harmless.

// plainFilters pass text on, and nowhere else.
var plainFilters = []string{"cat", "grep", "egrep", "sed", "tr", "xargs"}

// loadsVariables follows export $(cat FILE | xargs), which shows no more of the file than source does.
func (l *Line) loadsVariables(v *Invocation) {
	for _, arg := range v.Args {
		if arg.Text != shell.Unknown {
			return
		}
		for _, feeder := range arg.From {
			l.hideOutput(feeder)
		}
	}
}

func (l *Line) hideOutput(c *shell.Command) {
	v := l.invocationOf(c)
	if v == nil || v.isCaptured || v.Wraps || v.mayRunOthers || !slices.Contains(plainFilters, v.name) {
		return
	}
	v.isCaptured = true
	leaks := func(r shell.Redirect) bool { return r.Write && r.Path.Text != "/dev/null" }
	if slices.ContainsFunc(v.Redirects, leaks) || slices.ContainsFunc(v.Files, func(f File) bool { return f.Incidental && f.Path != "/dev/null" }) {
		return
	}
	for i := range v.Files {
		if v.Files[i].Access == Reads {
			v.Files[i].Access = Opens
		}
	}
	for _, feeder := range v.Input {
		l.hideOutput(feeder)
	}
}

// gitClones notes a clone into a scratch folder or a subfolder. Its .git holds no work of the user's.
func gitClones(v *Invocation) {
	rest := v.rest()
	if len(rest) < 2 || !rest[1].Known() {
		return
	}
	target := path.Clean(rest[1].Text)
	isScratch := strings.HasPrefix(target, "/tmp/") || strings.IndexAny(target, "/.~"+shell.Home+shell.Start) != 0
	if isScratch && v.resolve(target) != v.resolve(shell.Start) {
		v.line.clonedGit = v.resolve(target + "/.git")
	}
}

// isFreshClone reports whether a path is the .git of the text's last clone.
func (l *Line) isFreshClone(name string) bool {
	return l.clonedGit != "" && path.Clean(name) == path.Clean(l.clonedGit)
}
