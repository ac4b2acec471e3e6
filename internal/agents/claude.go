package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// claudeSwitches turn Claude Code to a cloud's endpoint, which ignores
// ANTHROPIC_BASE_URL and may sign each request for its own host.
var claudeSwitches = []string{
	"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_MANTLE", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY",
	"CLAUDE_CODE_USE_ANTHROPIC_AWS", "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD",
	"CLAUDE_CODE_USE_GATEWAY", "CLAUDE_CODE_USE_GATEWAY_AUTH",
}

const claudeSocket = "ANTHROPIC_UNIX_SOCKET"

// claudeSettings are Claude Code's, whose "env" outranks the real environment.
type claudeSettings struct {
	user, project, flag, managed layers
	isTrusted                    bool // Claude Code would apply the project's
}

func (c claudeSettings) all() layers { return slices.Concat(c.user, c.project, c.flag, c.managed) }

// prepareClaude uses --settings, which outranks all but the managed settings.
func (l *Launch) prepareClaude(s start) error {
	if err := claudeGrammar.refuseElsewhere(s.args); err != nil {
		return err
	}
	settings, err := l.readClaude(s.args)
	if err != nil {
		return err
	}
	if err := l.checkClaude(settings); err != nil {
		return err
	}
	// The agent view hands sessions to a background process, which outlives the proxy.
	l.Env["CLAUDE_CODE_DISABLE_AGENT_VIEW"] = "1"
	all := settings.all()
	if err := l.redirect(anthropicVariable, l.claudeVariable(all, anthropicVariable).or(anthropicURL)); err != nil {
		return err
	}
	for _, name := range proxyVariables {
		if value := all.get("env", name).value; value != "" {
			l.Outbound[name] = value
		}
	}
	l.exemptFromProxy(firstSet(all.get("env", "no_proxy"), all.get("env", "NO_PROXY"), setting{value: l.Env["NO_PROXY"]}).value)

	contrary := contraryToProxy(all)
	if !s.isDirect() && contrary.name != "" {
		return contrary.unguarded("put the agent itself after --, in place of " + s.script)
	}
	// The user's own --settings stay in their file if they can, since paths in them start from its folder.
	keepsOwnFlag := len(settings.flag) > 0 && contrary.name == ""
	if !s.isDirect() || keepsOwnFlag {
		return nil
	}
	return l.overrideClaude(s, settings.flag)
}

func (l *Launch) claudeVariable(all layers, name string) setting {
	if found, isSet := all.find("env", name); isSet {
		return found
	}
	return l.variable(name)
}

// contraryToProxy returns a setting that would undo one of run's variables, if there is one.
func contraryToProxy(all layers) setting {
	if found, isSet := all.find("env", anthropicVariable); isSet {
		return found
	}
	for _, name := range []string{"NO_PROXY", "no_proxy"} {
		found, isSet := all.find("env", name)
		if isSet && !exemptsLoopback(found.value) {
			return found
		}
	}
	return setting{}
}

func (l *Launch) checkClaude(settings claudeSettings) error {
	all := settings.all()
	for _, name := range claudeSwitches {
		if found := l.claudeVariable(all, name); found.isOn() {
			return found.unguarded("turn it off, and use Anthropic's API or a gateway that speaks it")
		}
	}
	if socket := l.claudeVariable(all, claudeSocket); socket.value != "" {
		return socket.unguarded("remove it")
	}
	if managed := contraryToProxy(settings.managed); managed.name != "" {
		return managed.unguarded("managed settings cannot be overridden, so ask their owner to change it")
	}
	// To obey a folder that Claude Code does not yet obey would hand it the user's key.
	for _, name := range append([]string{anthropicVariable}, proxyVariables...) {
		found := settings.project.get("env", name)
		if found.value != "" && !settings.isTrusted {
			return fmt.Errorf("%s is in a folder that you have not trusted; trust it in Claude Code first, or remove the setting", found.name)
		}
	}
	return nil
}

// overrideClaude replaces --settings, of which only the last counts, by one that
// has run's variables too. The switches are in it since Claude Code reloads its files.
func (l *Launch) overrideClaude(s start, own layers) error {
	env := object{claudeSocket: ""}
	for _, name := range claudeSwitches {
		env[name] = ""
	}
	for _, name := range []string{anthropicVariable, "NO_PROXY", "no_proxy"} {
		env[name] = l.Env[name]
	}
	settings := object{}
	for _, one := range own {
		merge(settings, one.settings)
	}
	merge(settings, object{"env": env})
	text, err := json.Marshal(settings)
	if err != nil {
		return err
	}
	// A file, since the user's part may hold a key, and all can read a command line.
	path := filepath.Join(l.scratch, "claude-settings.json")
	if err := os.WriteFile(path, text, 0o600); err != nil {
		return err
	}
	args := slices.Clone(s.args)
	for _, old := range slices.Backward(findFlags(args, "--settings")) {
		args = slices.Delete(args, old.start, old.end)
	}
	l.setArgs(s, append([]string{"--settings", path}, args...))
	return nil
}

func (l *Launch) readClaude(args []string) (c claudeSettings, err error) {
	folder := cmp.Or(l.earlier["CLAUDE_CONFIG_DIR"], filepath.Join(l.home(), ".claude"))
	user := []string{filepath.Join(cmp.Or(l.earlier["CLAUDE_CONFIG_DIR"], l.home()), ".claude.json")}
	var project []string
	loads := func(source string) bool {
		return firstFlag(args, "--setting-sources") == "" || strings.Contains(flagValue(args, "--setting-sources"), source)
	}
	if loads("user") {
		user = append(user, filepath.Join(folder, "settings.json"))
	}
	if loads("project") && l.dir != l.home() {
		project = append(project, filepath.Join(l.dir, ".claude", "settings.json"))
	}
	localFolders := l.claudeLocalFolders()
	if loads("local") {
		for _, dir := range localFolders {
			project = append(project, filepath.Join(dir, ".claude", "settings.local.json"))
		}
	}
	system := systemFolder("/etc/claude-code", "/Library/Application Support/ClaudeCode", `C:\Program Files\ClaudeCode`)
	dropIns, _ := filepath.Glob(filepath.Join(system, "managed-settings.d", "*.json"))
	managed := slices.Concat([]string{filepath.Join(system, "managed-settings.json")}, dropIns,
		[]string{filepath.Join(folder, "remote-settings.json")})

	all, err := readJSONLayers(slices.Concat(user, project, managed)...)
	if err != nil {
		return c, err
	}
	c.user = all[:len(user)]
	c.project = all[len(user) : len(user)+len(project)]
	c.managed = all[len(user)+len(project):]
	c.isTrusted = firstFlag(args, "-p", "--print") != "" || slices.ContainsFunc(slices.Concat(ancestors(l.dir), localFolders), func(dir string) bool {
		return c.user.get("projects", dir, "hasTrustDialogAccepted").isOn()
	})
	c.flag, err = l.readClaudeFlag(flagValue(args, "--settings"))
	return c, err
}

// claudeLocalFolders are those whose settings.local.json counts, the lowest in rank first.
// All folders and worktrees of a repository share the one at its top.
func (l *Launch) claudeLocalFolders() []string {
	root := repositoryRoot(l.dir)
	if root == "" || root == l.dir || root == l.home() {
		return []string{l.dir}
	}
	return []string{l.dir, root}
}

// readClaudeFlag reads the value of --settings, which is JSON or the name of a file.
func (l *Launch) readClaudeFlag(value string) (layers, error) {
	if value == "" {
		return nil, nil
	}
	text := []byte(value)
	if !strings.HasPrefix(strings.TrimSpace(value), "{") {
		if _, err := os.Stat(l.absolute(value)); err != nil {
			return nil, unreadable("--settings", err)
		}
		return readJSONLayers(l.absolute(value))
	}
	own := layer{name: "--settings"}
	err := parseJSON(own.name, text, &own.settings)
	return layers{own}, err
}
