package rules

import (
	"slices"

	"toolgate.example/toolgate/internal/commands"
	"toolgate.example/toolgate/internal/paths"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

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
	if access := r.refusedAccess(j.part.Files); access != "" {
		j.report(&r.source, decision.PathNotAllowed, "the call to %s %s, which the rule at %s %s",
			tool.Quoted(j.call.Name), access, r.place, r.verb())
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

// matchesGuess reports whether a guessed command matches by more than its
// program's name, which alone may be there as data.
func (r *commandRule) matchesGuess(v *commands.Invocation) bool {
	if r.match(v) != commands.Yes {
		return false
	}
	matchesBeyondName := func(p *commands.Pattern) bool { return !p.MayBeName(v) && p.Match(v, r.operands) == commands.Yes }
	return len(r.paths) > 0 || len(r.operands) > 0 || slices.ContainsFunc(r.commands, matchesBeyondName)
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
	j.report(&r.source, decision.CommandNotAllowed, "%s %s, which the rule at %s %s", programOf(v), r.refusedAccess(v.Files), r.place, r.verb())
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
	if match == commands.No || (len(r.paths) > 0 && r.refusedAccess(v.Files) == "") || r.unless.Excuse(v) {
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

// refusedAccess describes the first access that the rule refuses, by the pack's own pattern. It is empty if there is none.
func (r *commandRule) refusedAccess(files []commands.File) string {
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
