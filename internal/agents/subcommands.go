package agents

import (
	"slices"
	"strings"
)

// A grammar is as much of an agent's command line as it takes to find the subcommand.
type grammar struct {
	// switches take no value, valued flags take one, and lists take all up to the next flag.
	switches, valued, lists []string
	// After one of the prompts, a word is a prompt and no subcommand.
	prompts []string
	// These flags and subcommands hand the session to another process or machine. A subcommand may have two words.
	elsewhereFlags, elsewhereCommands []string
}

var claudeGrammar = grammar{
	switches: strings.Fields(`-c --continue --verbose --bare --ide --chrome --no-chrome --fork-session --strict-mcp-config
		--dangerously-skip-permissions --allow-dangerously-skip-permissions --disable-slash-commands`),
	valued: strings.Fields(`--model --fallback-model --agent --agents --effort --settings --setting-sources --permission-mode
		--system-prompt --system-prompt-file --append-system-prompt --append-system-prompt-file --session-id --plugin-dir
		--output-format --input-format --json-schema --max-turns --max-budget-usd --permission-prompt-tool
		-n --name -r --resume -w --worktree -d --debug --debug-file --from-pr`),
	lists:             strings.Fields("--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools --mcp-config --betas --file"),
	prompts:           []string{"-p", "--print"},
	elsewhereFlags:    []string{"--bg", "--background", "--cloud", "--remote", "--environment", "--desktop", "--tmux"},
	elsewhereCommands: []string{"agents", "attach", "respawn", "ultrareview"},
}

var codexGrammar = grammar{
	switches: strings.Fields("--oss --search --full-auto --yolo --dangerously-bypass-approvals-and-sandbox --no-alt-screen"),
	valued: strings.Fields(`-c --config -m --model -p --profile -s --sandbox -a --ask-for-approval -C --cd
		--add-dir --enable --disable --local-provider`),
	lists:             []string{"-i", "--image"},
	elsewhereFlags:    []string{"--remote", "--cloud"},
	elsewhereCommands: []string{"cloud", "cloud-tasks", "agents", "queue", "remote-control", "app", "app-server daemon", "app-server proxy"},
}

var opencodeGrammar = grammar{
	switches:          strings.Fields("-c --continue --fork --pure --print-logs --mdns"),
	valued:            strings.Fields("-m --model -s --session --agent --prompt --log-level --port --hostname"),
	elsewhereFlags:    []string{"--attach"},
	elsewhereCommands: []string{"attach"},
}

// refuseElsewhere refuses a session that would run in another process or on another machine.
func (g grammar) refuseElsewhere(args []string) error {
	name := firstFlag(args, g.elsewhereFlags...)
	if name == "" {
		name = g.elsewhereCommand(args)
	}
	if name == "" {
		return nil
	}
	return setting{name: name}.unguarded("it runs the session elsewhere, so leave it out")
}

// elsewhereCommand returns the subcommand if it is refused, or "". A word after
// an unknown flag may be its value or the subcommand, so both are allowed for.
func (g grammar) elsewhereCommand(args []string) string {
	open := ""   // the flag whose value the next word may be
	parent := "" // the first word of a subcommand that has two, and a space
	for _, arg := range options(args) {
		switch {
		case slices.Contains(g.prompts, arg):
			return ""
		case strings.HasPrefix(arg, "-"):
			open = arg
			if slices.Contains(g.switches, arg) || strings.Contains(arg, "=") {
				open = ""
			}
		case slices.Contains(g.lists, open):
		case slices.Contains(g.valued, open):
			open = ""
		case slices.Contains(g.elsewhereCommands, parent+arg):
			return parent + arg
		case slices.ContainsFunc(g.elsewhereCommands, func(command string) bool { return strings.HasPrefix(command, arg+" ") }):
			parent = arg + " "
			open = ""
		case open == "":
			return ""
		default:
			open = ""
		}
	}
	return ""
}
