package rules

import (
	"context"
	"slices"

	"toolgate.example/toolgate/internal/commands"
	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/shell"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var shellCommandsPolicy = policy{
	name:     "shell-commands",
	about:    "Parses shell commands, and judges them and the paths that tools touch.",
	block:    blockOf(newShellCommands),
	mainKeys: "rules or default",
}

// texts is a list in a pack, which may be written as its only entry.
type texts = []packfile.At[string]

type shellCommandsSettings struct {
	Entry
	Tools   packfile.Map[shellToolSettings] `key:"tools" is:"required" about:"Which argument is what, by a tool's name or pattern."`
	Rules   []commandRuleSettings           `key:"rules" about:"What is refused."`
	Default packfile.At[string]             `key:"default" enum:"allow,ask,block" about:"What happens to a command that allow does not list."`
	Allow   []allowedSettings               `key:"allow" about:"The commands that pass under default: ask or block."`
}

// shellCommands judges commands, and the paths of file tools and patches.
// Its findings are logged, so they name a program and never its arguments.
type shellCommands struct {
	source
	info    Info
	tools   toolTable[*shellTool]
	rules   []*commandRule
	allowed *allowedCommands // nil under default: allow
	example shellExample
	named   commands.Names // the programs of the rules
}

func newShellCommands(l *Loader, settings *shellCommandsSettings) Rule {
	s := &shellCommands{source: l.block, info: Info{Stages: []decision.Stage{decision.StageProposal}}}
	var present toolKinds
	for i := range settings.Tools {
		written := &settings.Tools[i]
		t := l.shellTool(written.Key, &written.Value)
		s.tools.add(l.calledPattern(written.Key), t)
		present.include(t)
		present.names = append(present.names, glob.New(Unescape(written.Key.Value)))
		s.example.consider(written.Key.Value, t)
	}
	for i := range settings.Rules {
		rule := l.commandRule(&settings.Rules[i], present)
		s.rules = append(s.rules, rule)
		for _, pattern := range rule.commands {
			s.named.Add(pattern)
		}
		s.info.require(decision.StageProposal, &rule.source)
		s.info.list(rule.source, rule.about, nil)
	}
	s.allowed = l.allowedCommands(settings, present)
	if s.allowed != nil {
		s.info.require(decision.StageProposal, &s.allowed.source)
		s.info.list(s.allowed.source, "default", nil)
	}
	l.chain.shell = *s
	return s
}

func (s *shellCommands) Info() Info { return s.info }

func (s *shellCommands) Check(ctx context.Context, in *tool.Input) (outcome tool.Outcome) {
	for call := range callsOf(ctx, in) {
		for t := range s.tools.forCall(call) {
			reading := t.read(ctx, &s.source, call)
			outcome.Report(s.judge(ctx, call, reading)...)
		}
	}
	return outcome
}

// judge reports each rule once for each argument. The rules come first, since their reasons say the most.
func (s *shellCommands) judge(ctx context.Context, call *tool.Call, reading *callReading) []decision.Finding {
	var findings []decision.Finding
	for i := range reading.parts {
		part := &reading.parts[i]
		j := &commandJudgement{call: call, part: part}
		if part.Line != nil {
			part.Line.Guess(&s.named)
		}
		for _, rule := range s.rules {
			if ctx.Err() != nil {
				return findings
			}
			rule.judge(j)
		}
		if part.Line != nil && !part.isTyped {
			s.judgeHidden(j)
			s.allowed.judge(j)
		}
		findings = append(findings, j.findings...)
	}
	return append(findings, reading.findings...)
}

// A commandJudgement collects the findings about one argument of a call.
type commandJudgement struct {
	call     *tool.Call
	part     *CommandReading
	findings []decision.Finding
	// explained has the shells whose unknown script an enforced rule has dealt with.
	explained map[*commands.Invocation]bool
}

func (j *commandJudgement) report(by *source, code decision.Code, format string, args ...any) {
	j.findings = append(j.findings, by.finding(code, j.call.Name, j.part.Pointer, format, args...))
}

// reportUnreadable leaves out the rule's message, which tells of something that was not found.
func (j *commandJudgement) reportUnreadable(by *source, format string, args ...any) {
	isRepeat := slices.ContainsFunc(j.findings, func(f decision.Finding) bool {
		return f.Code == decision.UnreadableCall && !f.Asks && !f.Shadow
	})
	if !isRepeat {
		j.report(by.withoutMessage(), decision.UnreadableCall, format, args...)
	}
}

func (s source) withoutMessage() *source {
	s.message = ""
	return &s
}

func (s *shellCommands) judgeHidden(j *commandJudgement) {
	for i := range j.part.Line.Commands {
		v := &j.part.Line.Commands[i]
		if !j.explained[v] && v.HidesCommands() {
			j.reportUnreadable(&s.source, "%s runs commands that are not spelt out; write them out, or save them to a file and run that", programOf(v))
			return
		}
	}
}

// maxProgramName keeps a secret that was pasted in a program's place out of the log.
const maxProgramName = 32

// programOf names a command in a finding.
func programOf(v *commands.Invocation) string {
	switch {
	case v.Program == "":
		return "the shell"
	case len(v.Program) > maxProgramName:
		return "a program with a long name"
	}
	return tool.Quoted(shell.Show(v.Program))
}
