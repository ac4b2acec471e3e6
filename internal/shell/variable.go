package shell

import (
	"fmt"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

var (
	// volatile variables are set by the shell, whatever the text assigns.
	volatile = setOf(`_ ? $ ! # - RANDOM SRANDOM SECONDS LINENO REPLY MAPFILE OPTARG OPTIND PIPESTATUS FUNCNAME
		DIRSTACK COPROC BASHPID BASH_REMATCH BASH_COMMAND BASH_ARGV BASH_SOURCE BASH_SUBSHELL EPOCHSECONDS EPOCHREALTIME
		UID EUID PPID GROUPS SHELLOPTS BASHOPTS BASH_VERSINFO HISTCMD`)
	// usual variables are in every shell, so that a default for one is not used.
	usual = setOf(`PATH USER LOGNAME HOSTNAME HOSTTYPE OSTYPE MACHTYPE SHLVL TERM PS4 OPTERR BASH_VERSION BASH_EXECUTION_STRING`)
	// commandVariables hold a command that a shell or a common program runs.
	commandVariables = setOf(`PROMPT_COMMAND EDITOR VISUAL PAGER MANPAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER
		GIT_SSH_COMMAND GIT_EXTERNAL_DIFF`)
	// expandedVariables are expanded again when a shell uses them.
	expandedVariables = setOf(`PS0 PS4 BASH_ENV ENV`)
)

// usualPlaces are where variables point, under the home folder, unless the text sets them.
var usualPlaces = map[string]string{
	"HOME":              "",
	"XDG_CONFIG_HOME":   "/.config",
	"XDG_DATA_HOME":     "/.local/share",
	"XDG_STATE_HOME":    "/.local/state",
	"CODEX_HOME":        "/.codex",
	"CLAUDE_CONFIG_DIR": "/.claude",
	"KUBECONFIG":        "/.kube/config",
}

// lookup gives a variable's values, and whether the text leaves it to the environment.
func (r *reader) lookup(s *state, name string) ([]Word, bool) {
	if volatile[name] || r.untracked[name] {
		return []Word{unknownWords}, false
	}
	if v := s.find(name); v != nil {
		return v.values, false
	}
	if place, ok := usualPlaces[name]; ok {
		return []Word{{Text: Home + place}}, name != "HOME"
	}
	switch name {
	case "PWD":
		return []Word{{Text: s.dir}}, false
	case "IFS":
		return []Word{{Text: whitespace}}, false
	case "SHELL", "BASH", "0":
		return []Word{{Text: Unknown + "/bash"}}, false
	}
	return []Word{unknownWords}, !s.blind && !usual[name]
}

func (r *reader) scalar(s *state, name string) Word {
	if values, _ := r.lookup(s, name); len(values) > 0 {
		return values[0]
	}
	return Word{}
}

func (e *expander) store(v *variable) {
	if len(e.state.vars) >= maxVariables {
		e.exhaust(fmt.Sprintf("the command sets more than %d variables", maxVariables))
	}
	if e.spend(stepCost + len(e.state.vars)/2 + 4*len(e.state.env)) {
		e.state = e.state.with(v.name, v)
	}
}

// setAll gives a variable its values. None unsets it.
func (e *expander) setAll(name string, values []Word) {
	old := e.state.find(name)
	if e.readonly[name] {
		values = []Word{unknownWords}
	}
	if e.inHandler {
		e.untracked[name] = true
	}
	e.store(&variable{name: name, values: values, exported: usuallyExported(name) || (old != nil && old.exported)})
}

// usuallyExported reports whether the environment is likely to have a variable,
// so that a plain assignment reaches programs.
func usuallyExported(name string) bool {
	if name == "HOME" || name == "PATH" || name == "SHELL" || commandVariables[name] || expandedVariables[name] {
		return true
	}
	prefix, _, found := strings.Cut(name, "_")
	return found && listed("LD DYLD GIT XDG", prefix)
}

// set assigns to a variable, which for an array is to its first element.
func (e *expander) set(name string, value Word) {
	values := []Word{value}
	if old := e.state.find(name); old != nil && len(old.values) > 1 {
		e.spend(weight(old.values))
		values = append(values, old.values[1:]...)
	}
	e.setAll(name, values)
	switch {
	case name == "BASH_ALIASES", name == "BASH_CMDS":
		e.failHidden(name)
	case e.untracked[name] && strings.Contains(value.Text, "["): // it may be an integer
		e.subscript(value.Text)
	case expandedVariables[name]:
		e.document(value.Text, e.state)
	case commandVariables[name] && value.Known():
		e.ifReadable(func() { e.subshell(func() { e.script(value.Text, e.state.with(name, nil)) }) })
	}
}

// forget makes the variable that a text names unknown.
func (e *expander) forget(text string) {
	name := e.subscript(text)
	switch {
	case hasMark(name):
		e.spend(stepCost * len(e.state.vars))
		e.state = e.state.forget()
	case syntax.ValidName(name):
		e.setAll(name, []Word{unknownWords})
	}
}

func (e *expander) export(name string, exported bool) {
	values, _ := e.lookup(e.state, name)
	e.store(&variable{name: name, values: values, exported: exported})
}

// shift follows the builtin of that name.
func (e *expander) shift(args []Word) {
	values, inherited := e.lookup(e.state, parameters)
	count := uint64(1)
	var err error
	if len(args) > 0 {
		count, err = strconv.ParseUint(args[0].Text, 10, 16)
	}
	switch {
	case inherited:
	case err != nil, !allSingle(values[:min(int(count), len(values))]):
		e.setAll(parameters, []Word{unknownWords})
	case int(count) <= len(values):
		e.setAll(parameters, values[count:])
	}
}
