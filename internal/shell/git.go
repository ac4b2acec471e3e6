package shell

import (
	"strings"
)

const (
	gitFlags = "-c --git-dir --work-tree --namespace --config-env --attr-source"
	// gitCommandSettings hold a command that git gives to a shell.
	gitCommandSettings = "core.pager core.editor core.sshcommand core.fsmonitor core.askpass sequence.editor diff.external"
)

// gitSettings reads the commands in git's settings: those of -c, and those
// that git config stores.
func (r *reader) gitSettings(c *Command, s *state) {
	found, words := options{valued: gitFlags + " -C"}.parse(c.Args)
	if len(words) == 0 {
		return
	}
	// Git does its own work too, so it is more than a wrapper.
	defer func() { c.Wraps = false }()
	for _, f := range found {
		key, value, _ := strings.Cut(f.value.Text, "=")
		switch f.name {
		case "-C":
			s = s.in(f.value)
			r.spend(len(s.dir))
		case "-c":
			r.gitSetting(c, key, f.value.withText(value), words, s)
		case "--config-env":
			r.gitSetting(c, key, r.scalar(s, value), words, s)
		}
	}
	for _, variable := range s.env {
		if number, ok := strings.CutPrefix(variable.Name, "GIT_CONFIG_KEY_"); ok {
			r.gitSetting(c, variable.Value.Text, r.scalar(s, "GIT_CONFIG_VALUE_"+number), words, s)
		}
	}
	if words[0].Text != "config" {
		return
	}
	for i := 2; i < len(words); i++ {
		r.ifReadable(func() { r.gitSetting(c, words[i-1].Text, words[i], nil, s) })
	}
}

// gitSetting reads one setting. The words are git's subcommand and its arguments.
func (r *reader) gitSetting(c *Command, key string, value Word, words []Word, s *state) {
	key = strings.ToLower(key)
	name, isAlias := strings.CutPrefix(key, "alias.")
	var args []Word
	if len(words) > 0 && strings.EqualFold(words[0].Text, name) {
		args = words[1:]
	}
	script, isScript := strings.CutPrefix(value.Text, "!")
	switch {
	case isAlias && isScript:
		r.runShell(c, value.withText(script+quote(args)), nil, s)
	case isAlias:
		r.runShell(c, value.withText("git "+script+quote(args)), nil, s)
	case listed(gitCommandSettings, key), isScript && strings.HasSuffix(key, ".helper"):
		r.runShell(c, value.withText(script), nil, s)
	}
}
