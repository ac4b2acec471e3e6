package commands

import (
	"path"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// Lists compares for a list of what is allowed, so only a sure reading of the command counts.
func (p *Pattern) Lists(v *Invocation, unless Flags) bool {
	isProgram := p.programs.Match(strings.ToLower(v.Path.String())) && strings.Contains(v.Path.Text, "/") && p.NamesPath()
	isProgram = isProgram || (v.isInstalled() && p.programs.Match(v.name))
	if !isProgram || v.isDashed || v.mayRunOthers || len(v.operands) < len(p.subcommands) {
		return false
	}
	for i, wanted := range p.subcommands {
		if v.operands[i].after != "" || !wanted.Match(v.operands[i].Text) {
			return false
		}
	}
	for _, wanted := range p.flags {
		if !wanted.Excuse(v) {
			return false
		}
	}
	return p.hasOperands(v.operands[len(p.subcommands):]) && !unless.mayBeGiven(v) && !p.missesProgramFlag(v)
}

// mayBeGiven also counts an unquoted word that cannot be worked out.
func (all Flags) mayBeGiven(v *Invocation) bool {
	isOpen := func(o operand) bool { return o.Splits && strings.HasPrefix(o.Text, shell.Unknown) }
	isHalfKnown := func(f flag) bool { return strings.Contains(f.name, shell.Unknown) }
	return len(all) > 0 && (all.Given(v) || slices.ContainsFunc(v.operands, isOpen) || slices.ContainsFunc(v.flags, isHalfKnown))
}

// missesProgramFlag reports whether a flag starts another program, as git's -c can, and the pattern does not name it.
func (p *Pattern) missesProgramFlag(v *Invocation) bool {
	for i := range v.flags {
		f := &v.flags[i]
		if f.role != runs && f.name != "--exec-path" {
			continue
		}
		isNamed := func(wanted flagPattern) bool { return wanted.names(f, v.program) && wanted.takes(f) }
		if !slices.ContainsFunc(slices.Concat(p.flags...), isNamed) {
			return true
		}
	}
	return false
}

var systemFolders = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"}

// isInstalled reports whether the program is the system's, and not some file of the same name.
func (v *Invocation) isInstalled() bool {
	return !strings.Contains(v.Path.Text, "/") || slices.Contains(systemFolders, path.Dir(v.Path.Text))
}

var (
	// plainWrappers add nothing to the command that they start.
	plainWrappers = []string{
		"env", "timeout", "time", "nice", "nohup", "stdbuf", "command", "builtin", "exec", "xargs",
		"sh", "bash", "dash", "zsh", "eval",
	}
	// plainBuiltins only steer the shell.
	plainBuiltins = []string{
		"cd", "pushd", "popd", "true", "false", ":", "test", "[", "set", "shift", "exit", "return", "break", "continue", "wait",
	}
	// declarations set the variables that they name.
	declarations = []string{"export", "local", "declare", "typeset", "readonly", "read", "unset"}
)

// NeedsNoListing reports whether the program does nothing of its own.
func (v *Invocation) NeedsNoListing() bool {
	if v.Program == "" || v.Function {
		return true
	}
	isWrapper := v.Wraps && !v.RunsUnknown && slices.Contains(plainWrappers, v.Program)
	return v.isInstalled() && (isWrapper || slices.Contains(plainBuiltins, v.Program) || slices.Contains(declarations, v.Program))
}

// riskyVariables change which code a program runs, or where it takes its settings from.
var riskyVariables, _ = CompileWords("PATH|*_PATH|IFS|HOME|SHELL|ENV|BASH*|SHELLOPTS|ZDOTDIR|PROMPT_COMMAND|PS4|CDPATH|" +
	"LD_*|DYLD_*|GIT_*|SSH_*|XDG_*|*PAGER|LESS*|*EDITOR|VISUAL|BROWSER|*_PROXY|*_CONFIG|*_CONFIG_*|KUBECONFIG|" +
	"NODE_OPTIONS|PYTHONPATH|PYTHONHOME|PYTHONSTARTUP|PYTEST_*|PERL*|RUBY*|*JAVA_OPTIONS|JAVA_TOOL_OPTIONS|CLASSPATH|" +
	"GOFLAGS|GOPROXY|GOROOT|GOENV|CC|CXX|MAKEFLAGS|MAKEFILES|RUSTC*|RUSTFLAGS|CARGO_*RUNNER|PIP_*|TAR_OPTIONS")

// RiskyVariables are those that the command sets or is given, and that can make it run other code.
func (v *Invocation) RiskyVariables() []string {
	var names []string
	for _, assignment := range v.Env {
		isPlainPager := strings.HasSuffix(assignment.Name, "PAGER") && (assignment.Value.Text == "cat" || assignment.Value.Text == "")
		if !isPlainPager {
			names = append(names, assignment.Name)
		}
	}
	if slices.Contains(declarations, v.Program) {
		for _, o := range v.operands {
			name, _, _ := strings.Cut(o.Text, "=")
			names = append(names, strings.TrimSuffix(name, "+"))
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		isUpper := name == strings.ToUpper(name)
		isReadInLowerCase := strings.HasPrefix(name, "npm_config_") || strings.HasSuffix(name, "_proxy")
		isRisky := (isUpper || isReadInLowerCase) && riskyVariables.Match(strings.ToUpper(name))
		return !isRisky && !strings.Contains(name, shell.Unknown)
	})
}

// IsDiscarded reports whether what is written to the file is only shown, or thrown away.
func (f *File) IsDiscarded() bool { return f.Path == "/dev/null" || isTerminal(f.Path) }
