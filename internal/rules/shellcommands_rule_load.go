package rules

import (
	"slices"

	"toolgate.example/toolgate/internal/commands"
	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/paths"
)

type commandRuleSettings struct {
	Askable
	Tools     texts `key:"tools" is:"lone" about:"Names or patterns of the tools that the rule is for. By default, all."`
	Command   texts `key:"command" is:"lone" about:"A program, its subcommands and flags, such as git push --force|-f."`
	Operands  texts `key:"operands" is:"lone" about:"Patterns, of which an operand must match one."`
	Unless    texts `key:"unless" is:"lone" about:"Flags that excuse the command, such as --dry-run."`
	PipedInto texts `key:"piped_into" is:"lone" about:"Commands that its output must reach, such as sh."`
	Reads     texts `key:"reads" is:"lone" about:"Paths whose content is shown or sent."`
	Writes    texts `key:"writes" is:"lone" about:"Paths that are written, moved or deleted."`
	Deletes   texts `key:"deletes" is:"lone" about:"Paths that are deleted or moved."`
	Opens     texts `key:"opens" is:"lone" about:"Paths that are read, written, copied or given to an unknown program."`
	Except    texts `key:"except" is:"lone" about:"Paths that the rule leaves alone."`
}

func (l *Loader) commandRule(written *commandRuleSettings, present toolKinds) *commandRule {
	problemsBefore := len(l.File.Problems)
	r := &commandRule{
		source:    l.source(written.entry()),
		commands:  l.refusedCommands(written.Command),
		unless:    l.flagPatterns(written.Unless),
		pipedInto: l.refusedCommands(written.PipedInto),
	}
	for _, name := range written.Tools {
		pattern := l.restrictingPattern(name)
		r.tools.add(pattern, true)
		if !slices.ContainsFunc(present.names, glob.New(pattern).Overlaps) {
			l.File.Errorf(name.Position, "%q is not among this block's tools, so the rule never applies to it; add it there", name.Value)
		}
	}
	for _, operand := range written.Operands {
		words, err := commands.CompileWords(operand.Value)
		l.reportAt(operand, err)
		r.operands = append(r.operands, words...)
	}
	for _, key := range []struct {
		access commands.Access
		listed texts
	}{
		{commands.Deletes, written.Deletes}, {commands.Writes, written.Writes},
		{commands.Reads, written.Reads}, {commands.Opens, written.Opens},
	} {
		if len(key.listed) > 0 {
			r.paths = append(r.paths, guardedPaths{access: key.access, list: l.guardedPaths(key.listed, written.Except)})
			r.about = key.access.String() + " " + key.listed[0].Value
		}
	}
	if len(written.Command) > 0 {
		r.about = written.Command[0].Value
	}
	if len(l.File.Problems) == problemsBefore {
		l.checkCanMatch(r, written, present)
	}
	return r
}

// checkCanMatch refuses a rule that could never apply, or has a key that does nothing.
func (l *Loader) checkCanMatch(r *commandRule, written *commandRuleSettings, present toolKinds) {
	hasCommand := len(r.commands) > 0
	needsCommand := len(r.operands) > 0 || len(r.pipedInto) > 0
	var problem string
	switch {
	case !hasCommand && needsCommand:
		problem = "operands and piped_into need a command; for any program, write command: \"*\""
	case !hasCommand && len(r.paths) == 0:
		problem = "a rule needs command, reads, writes, deletes or opens"
	case len(written.Except) > 0 && len(r.paths) == 0:
		problem = "except is for paths, and this rule has none; to excuse a flag, use unless"
	case hasCommand && !present.commands:
		problem = "no entry of tools has command or keystrokes, so this rule never applies"
	case !present.commands && !slices.ContainsFunc(r.paths, func(g guardedPaths) bool { return present.access.Includes(g.access) }):
		problem = "no entry of tools does that to a path, so this rule never applies"
	case hasCommand && slices.ContainsFunc(r.commands, r.unless.AlwaysExcuse):
		problem = "unless excuses a flag that the command needs, so this rule never applies"
	default:
		return
	}
	l.File.Errorf(written.Position, "%s", problem)
}

func (l *Loader) reportAt(written packfile.At[string], err error) {
	if err != nil {
		l.File.Errorf(written.Position, "%v", err)
	}
}

func (l *Loader) refusedCommands(listed texts) []*commands.Pattern {
	var patterns []*commands.Pattern
	for _, written := range listed {
		pattern, err := commands.Compile(written.Value)
		switch {
		case err != nil:
			l.reportAt(written, err)
		case pattern.NamesPath():
			l.File.Errorf(written.Position, "a program goes by its base name; leave out the folder")
		default:
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func (l *Loader) flagPatterns(listed texts) commands.Flags {
	var all commands.Flags
	for _, written := range listed {
		flags, err := commands.CompileFlags(written.Value)
		l.reportAt(written, err)
		all = append(all, flags...)
	}
	return all
}

func (l *Loader) guardedPaths(listed, except texts) *paths.List {
	list := &paths.List{}
	for _, written := range listed {
		l.reportAt(written, list.Add(written.Value))
	}
	for _, written := range except {
		l.reportAt(written, list.Add("!"+written.Value))
		if slices.Contains(packfile.Values(listed), written.Value) {
			l.File.Errorf(written.Position, "this undoes the same path above; remove both")
		}
	}
	return list
}
