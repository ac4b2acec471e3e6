package rules

import (
	"slices"

	"toolgate.example/toolgate/internal/commands"
	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/paths"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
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

// A commandRule is one entry of "rules".
type commandRule struct {
	source
	about     string
	tools     toolTable[bool]     // empty for all
	commands  []*commands.Pattern // none for every program and file tool
	operands  commands.Words
	unless    commands.Flags
	pipedInto []*commands.Pattern
	paths     []guardedPaths
}

// guardedPaths are those to which a rule refuses one kind of access.
type guardedPaths struct {
	access commands.Access
	list   *paths.List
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

func (r *commandRule) judge(j *commandJudgement) {
	switch {
	case r.tools.size > 0 && !r.tools.has(j.call.Name, j.call.OtherNames):
		r.judgePatchCommands(j)
	case j.part.Line == nil:
		r.judgeFiles(j)
	case len(r.pipedInto) > 0:
		r.judgePipes(j)
	default:
		r.judgeCommands(j)
	}
}

func (r *commandRule) judgeFiles(j *commandJudgement) {
	if len(r.commands) > 0 {
		return
	}
	if deed := r.deed(j.part.Files); deed != "" {
		j.report(&r.source, decision.PathNotAllowed, "the call to %s %s, which the rule at %s %s",
			tool.Quoted(j.call.Name), deed, r.place, r.verb())
	}
}

func (r *commandRule) judgeCommands(j *commandJudgement) {
	var unsure *commands.Invocation
	for i := range j.part.Line.Commands {
		v := &j.part.Line.Commands[i]
		match := r.match(v)
		if match == commands.Maybe {
			unsure = v
		}
		if match != commands.Yes {
			continue
		}
		r.reportCommand(j, v)
		return
	}
	for i := range j.part.Line.Guessed {
		if v := &j.part.Line.Guessed[i]; r.matchesGuess(v) {
			r.reportCommand(j, v)
			return
		}
	}
	if unsure != nil && !j.part.isTyped {
		j.reportUnreadable(&r.source, "the rule at %s depends on the subcommand of %s, which cannot be worked out; write it out, with no variable",
			r.place, programOf(unsure))
	}
}

// matchesGuess wants more than a program's name, which may be there as data.
func (r *commandRule) matchesGuess(v *commands.Invocation) bool {
	if r.match(v) != commands.Yes {
		return false
	}
	isSpelt := func(p *commands.Pattern) bool { return !p.MayBeName(v) && p.Match(v, r.operands) == commands.Yes }
	return len(r.paths) > 0 || len(r.operands) > 0 || slices.ContainsFunc(r.commands, isSpelt)
}

// judgePatchCommands holds the command apply_patch to a rule for the tool of that name.
func (r *commandRule) judgePatchCommands(j *commandJudgement) {
	if j.part.Line == nil || len(r.commands) > 0 {
		return
	}
	for i := range j.part.Line.Commands {
		v := &j.part.Line.Commands[i]
		if v.IsPatchTool() && r.tools.has(commands.PatchTool, nil) && r.match(v) == commands.Yes {
			r.reportCommand(j, v)
			return
		}
	}
}

func (r *commandRule) reportCommand(j *commandJudgement, v *commands.Invocation) {
	if len(r.paths) == 0 {
		j.report(&r.source, decision.CommandNotAllowed, "the rule at %s %s this use of %s", r.place, r.verb(), programOf(v))
		return
	}
	j.report(&r.source, decision.CommandNotAllowed, "%s %s, which the rule at %s %s", programOf(v), r.deed(v.Files), r.place, r.verb())
}

func (r *commandRule) judgePipes(j *commandJudgement) {
	tracer := commands.Tracer{Wanted: func(v *commands.Invocation) bool { return r.match(v) == commands.Yes }}
	isReported := false
	for i := range j.part.Line.Commands {
		v := &j.part.Line.Commands[i]
		if bestMatch(r.pipedInto, v, nil) != commands.Yes {
			continue
		}
		from := tracer.Source(v)
		if from == nil {
			continue
		}
		if !r.shadow {
			j.explain(v)
		}
		if !isReported {
			j.report(&r.source, decision.CommandNotAllowed, "the rule at %s %s giving the output of %s to %s", r.place, r.verb(), programOf(from), programOf(v))
		}
		isReported = true
	}
}

func (j *commandJudgement) explain(v *commands.Invocation) {
	if j.explained == nil {
		j.explained = map[*commands.Invocation]bool{}
	}
	j.explained[v] = true
}

// match compares a command with all of the rule but piped_into.
func (r *commandRule) match(v *commands.Invocation) commands.Match {
	match := commands.Yes
	if len(r.commands) > 0 {
		match = bestMatch(r.commands, v, r.operands)
	}
	if match == commands.No || (len(r.paths) > 0 && r.deed(v.Files) == "") || r.unless.Excuse(v) {
		return commands.No
	}
	return match
}

func bestMatch(patterns []*commands.Pattern, v *commands.Invocation, operands commands.Words) commands.Match {
	best := commands.No
	for _, pattern := range patterns {
		best = max(best, pattern.Match(v, operands))
	}
	return best
}

// deed words the first access that the rule refuses, by the pack's own pattern. It is empty if there is none.
func (r *commandRule) deed(files []commands.File) string {
	for i := range files {
		for _, guarded := range r.paths {
			if !files[i].Access.Includes(guarded.access) {
				continue
			}
			if pattern, found := files[i].In(guarded.list); found {
				return files[i].Access.String() + " a path that matches " + tool.Quoted(pattern)
			}
		}
	}
	return ""
}

func (r *commandRule) verb() string {
	if r.asks {
		return "asks about"
	}
	return "blocks"
}
