package rules

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"toolgate.example/toolgate/internal/commands"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/shell"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type allowedSettings struct {
	Position packfile.Position
	Command  texts `key:"command" is:"lone,short" about:"A program and its subcommands, such as git status|diff."`
	Unless   texts `key:"unless" is:"lone" about:"Flags with which the command is not allowed."`
	Writes   texts `key:"writes" is:"lone" about:"Paths that a redirection or a flag may write."`
	Sets     texts `key:"sets" is:"lone" about:"Variables, such as PYTHONPATH, that a command may be given."`
}

// allowedCommands is the "allow" list, with the default for all else as its source.
type allowedCommands struct {
	source
	commands []allowedCommand
	writes   []string
	sets     commands.Words
}

type allowedCommand struct {
	pattern *commands.Pattern
	unless  commands.Flags
}

// allowedCommands returns nil if every command is allowed.
func (l *Loader) allowedCommands(settings *shellCommandsSettings, present toolKinds) *allowedCommands {
	if settings.Default.Or("allow") == "allow" {
		if len(settings.Allow) > 0 {
			l.File.Errorf(settings.Allow[0].Position, "allow does nothing while every command is allowed; add default: ask or default: block")
		}
		return nil
	}
	if !present.commands {
		l.File.Errorf(settings.Default.Position, "no entry of tools has command, so the default never applies")
	}
	a := &allowedCommands{source: l.block.withAction(settings.Default.Value).at(settings.Default.Position)}
	for i := range settings.Allow {
		a.add(l, &settings.Allow[i])
	}
	return a
}

func (a *allowedCommands) add(l *Loader, written *allowedSettings) {
	hasCommand := len(written.Command) > 0
	isForAll := len(written.Writes) > 0 || len(written.Sets) > 0
	if hasCommand == isForAll || (isForAll && len(written.Unless) > 0) {
		l.File.Errorf(written.Position, "an entry of allow has either command and unless, or writes and sets, which hold for every command")
	}
	unless := l.flagPatterns(written.Unless)
	for _, command := range written.Command {
		pattern, err := commands.Compile(command.Value)
		l.reportAt(command, err)
		a.commands = append(a.commands, allowedCommand{pattern: pattern, unless: unless})
	}
	for _, name := range written.Sets {
		words, err := commands.CompileWords(name.Value)
		l.reportAt(name, err)
		a.sets = append(a.sets, words...)
	}
	for _, pattern := range written.Writes {
		if !doublestar.ValidatePattern(pattern.Value) {
			l.File.Errorf(pattern.Position, "a path pattern is a glob, such as /tmp/** or build/*.log")
		}
		a.writes = append(a.writes, path.Clean(pattern.Value))
	}
}

// maxUnlisted bounds the findings about one text.
const maxUnlisted = 8

// judge reports what is not listed, so that an approver sees each reason.
func (a *allowedCommands) judge(j *commandJudgement) {
	if a == nil {
		return
	}
	var reported []string
	for i := range j.part.Line.Commands {
		problem := a.problem(&j.part.Line.Commands[i], j.part.folder)
		if problem == "" || slices.Contains(reported, problem) {
			continue
		}
		j.report(&a.source, decision.CommandNotAllowed, "%s is not in the list of what is allowed at %s", problem, a.place)
		reported = append(reported, problem)
		if len(reported) == maxUnlisted {
			return
		}
	}
}

// problem words what is not listed about a command, or is empty.
func (a *allowedCommands) problem(v *commands.Invocation, folder string) string {
	lists := func(c allowedCommand) bool { return c.pattern.Lists(v, c.unless) }
	if !v.NeedsNoListing() && !slices.ContainsFunc(a.commands, lists) {
		return "this use of " + programOf(v)
	}
	for _, name := range v.RiskyVariables() {
		if !a.sets.Match(name) {
			return "setting " + tool.Quoted(shell.Show(name))
		}
	}
	for i := range v.Files {
		file := &v.Files[i]
		if file.Incidental && !file.IsDiscarded() && !a.mayWrite(file.Path, folder) {
			return "the file that " + programOf(v) + " writes"
		}
	}
	return ""
}

// mayWrite is stricter than a rule's paths: letter case counts, and a relative
// pattern covers only what is below the folder in which the command starts.
func (a *allowedCommands) mayWrite(name, folder string) bool {
	if strings.Contains(name, shell.Unknown) || strings.HasPrefix(name, "~/..") {
		return false
	}
	name = path.Clean(name)
	relative := strings.TrimPrefix(name, path.Clean(folder)+"/")
	isInside := !isFromRoot(relative) && !strings.HasPrefix(relative, "..")
	return slices.ContainsFunc(a.writes, func(pattern string) bool {
		if isFromRoot(pattern) {
			return doublestar.MatchUnvalidated(pattern, name)
		}
		return isInside && doublestar.MatchUnvalidated(pattern, relative)
	})
}

func isFromRoot(name string) bool { return strings.IndexAny(name, "/~") == 0 }
