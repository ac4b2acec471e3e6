package agents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The variables that the vendors' SDKs read, and where each leads by default.
const (
	anthropicVariable = "ANTHROPIC_BASE_URL"
	openAIVariable    = "OPENAI_BASE_URL"
	geminiVariable    = "GOOGLE_GEMINI_BASE_URL"

	anthropicURL = "https://api.anthropic.com"
	openAIURL    = "https://api.openai.com/v1"
	geminiURL    = "https://generativelanguage.googleapis.com"
)

var vendors = []struct{ variable, url string }{
	{anthropicVariable, anthropicURL},
	{openAIVariable, openAIURL},
	{geminiVariable, geminiURL},
}

var proxyVariables = []string{"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "NO_PROXY", "no_proxy"}

// A Command is a program to start, as the user gave it.
type Command struct {
	Args []string
	Env  []string
	Dir  string
}

// A Launch is a command, changed so that its traffic goes to the proxy.
type Launch struct {
	Args []string
	Env  Environment
	// Routes are all that the proxy must forward.
	Routes []Route
	// Agent is the name of the agent on the command line, or empty for any other program.
	Agent string
	// Outbound holds the HTTP proxy that an agent's settings name, for toolgate to use in its place.
	Outbound Environment

	earlier Environment // before any change
	dir     string
	scratch string // a private folder that lasts as long as the command
}

// Prepare opens the ports for a command, and points it at them. It may write
// files into scratch. An error names the setting that stands in the way.
func Prepare(command Command, scratch string) (*Launch, error) {
	command = command.withoutEnvPrefix()
	l := &Launch{
		Args:     slices.Clone(command.Args),
		Env:      newEnvironment(command.Env),
		Outbound: Environment{},
		earlier:  newEnvironment(command.Env),
		dir:      command.Dir,
		scratch:  scratch,
	}
	if err := l.prepare(); err != nil {
		l.Close()
		return nil, err
	}
	return l, nil
}

// withoutEnvPrefix moves the variables of "env NAME=VALUE… PROGRAM" into the
// environment, where they cannot undo those that point at the proxy.
func (c Command) withoutEnvPrefix() Command {
	if programName(c.Args[0]) != "env" {
		return c
	}
	words := c.Args[1:]
	at := slices.IndexFunc(words, func(word string) bool { return word == "" || word[0] == '-' || !strings.Contains(word, "=") })
	if at < 0 || strings.HasPrefix(words[at], "-") {
		return c
	}
	return Command{Args: words[at:], Env: slices.Concat(c.Env, words[:at]), Dir: c.Dir}
}

func (l *Launch) prepare() error {
	for _, vendor := range vendors {
		if err := l.redirect(vendor.variable, l.variable(vendor.variable).or(vendor.url)); err != nil {
			return err
		}
	}
	l.exemptFromProxy(cmp.Or(l.earlier["no_proxy"], l.earlier["NO_PROXY"]))

	starts, err := l.findAgents()
	if err != nil {
		return err
	}
	for _, start := range starts {
		if start.isDirect() {
			l.Agent = start.agent.name
		}
		if err := start.agent.prepare(l, start); err != nil {
			return fmt.Errorf("%s: %w", start.agent.title, err)
		}
	}
	return nil
}

// A setting is a value, and the name under which its owner would look for it.
type setting struct{ value, name string }

// or gives an empty setting its default.
func (s setting) or(value string) setting {
	s.value = cmp.Or(s.value, value)
	return s
}

func (s setting) isOn() bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(s.value)))
}

// words returns the entries of a setting that is a list of names.
func (s setting) words() []string { return strings.Fields(strings.Trim(s.value, "[]")) }

// unguarded is the refusal for a setting that cannot be overridden.
func (s setting) unguarded(cure string) error {
	return fmt.Errorf("%s would take its traffic past toolgate; %s", s.name, cure)
}

// variable returns one of the user's own environment.
func (l *Launch) variable(name string) setting { return setting{l.earlier[name], name} }

// redirect points a variable at the proxy, which forwards to upstream.
func (l *Launch) redirect(variable string, upstream setting) (err error) {
	l.Env[variable], err = l.route(upstream)
	return err
}

// exemptFromProxy adds loopback to a NO_PROXY list, since an HTTP proxy
// elsewhere would otherwise be asked for toolgate's address.
func (l *Launch) exemptFromProxy(list string) {
	if !exemptsLoopback(list) {
		list = strings.TrimPrefix(list+",127.0.0.1", ",")
	}
	l.Env["NO_PROXY"] = list
	l.Env["no_proxy"] = list
}

func exemptsLoopback(list string) bool {
	return list == "*" || slices.Contains(strings.Split(strings.ReplaceAll(list, " ", ""), ","), "127.0.0.1")
}

// An Environment holds variables by name.
type Environment map[string]string

func newEnvironment(entries []string) Environment {
	env := Environment{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if name != "" {
			env[name] = value
		}
	}
	return env
}

// List returns the variables as os/exec takes them.
func (e Environment) List() []string {
	entries := make([]string, 0, len(e))
	for name, value := range e {
		entries = append(entries, name+"="+value)
	}
	slices.Sort(entries)
	return entries
}
