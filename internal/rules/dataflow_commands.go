package rules

import (
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/flow"
	"toolgate.example/toolgate/internal/shell"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

var (
	// hostPrograms take a bare name for a host.
	hostPrograms = []string{"curl", "wget", "http", "https", "xh", "aria2c", "ssh", "sftp", "ftp", "telnet", "nc", "ncat", "netcat"}
	// copyPrograms take a bare name for a file.
	copyPrograms   = []string{"scp", "rsync", "gh"}
	gitNetworkUses = []string{"push", "fetch", "pull", "clone", "remote", "ls-remote", "submodule", "config"}
	// localOptions are followed by a file, a header or data, and not by a remote.
	localOptions = map[string]*regexp.Regexp{
		"curl": regexp.MustCompile(`^(?:-[a-zA-Z]*[oHdFTAbcuwDeXm]|--(?:output|header|data.*|json|form|upload-file|user.*|cacert|cookie.*|write-out|referer))$`),
		"wget": regexp.MustCompile(`^(?:-[a-zA-Z]*[OoPU]|--(?:output-.*|header|post-.*|user-agent))$`),
		"ssh":  regexp.MustCompile(`^-[iFE]$`),
	}
	remoteWord = regexp.MustCompile(`^(?:[a-zA-Z][a-zA-Z0-9+]*://|[\w.-]+@[\w.-]+:|[\w-]+(?:\.[\w-]+)*\.[a-zA-Z]{2,}:)`)
)

// remotesOf lists what the commands in an argument fetch from or push to.
func (t *flowTool) remotesOf(call *tool.Call, at fieldValue) ([]flowTarget, []decision.Finding) {
	var words []string
	flow.Walk(at.value, "", func(_, word string) { words = append(words, word) })
	if len(words) == 0 {
		return nil, nil
	}
	commands, err := readWords(words)
	if err != nil {
		return nil, []decision.Finding{t.withoutMessage().finding(decision.UnreadableCall, call.Name, at.pointer, "%v", err)}
	}
	var targets []flowTarget
	for _, command := range commands {
		for _, remote := range remotesIn(command) {
			targets = append(targets, flowTarget{pointer: at.pointer, text: shell.Show(remote), isInText: true})
		}
	}
	return targets, nil
}

func remotesIn(command *shell.Command) (remotes []string) {
	isNetworkUse := func(word shell.Word) bool { return slices.Contains(gitNetworkUses, word.Text) }
	takesHosts := slices.Contains(hostPrograms, command.Program)
	isGit := command.Program == "git" && slices.ContainsFunc(command.Args, isNetworkUse)
	if !takesHosts && !isGit && !slices.Contains(copyPrograms, command.Program) {
		return nil
	}
	localOption := localOptions[command.Program]
	for i, word := range command.Args {
		if i > 0 && localOption != nil && localOption.MatchString(command.Args[i-1].Text) {
			continue
		}
		text := word.Text
		isOption := strings.HasPrefix(text, "-")
		if isOption {
			_, text, _ = strings.Cut(text, "=")
		}
		isHost := takesHosts && !isOption && (flow.IsLink(text) || flow.IsAddress(text) || strings.Contains(text, shell.Unknown))
		if isHost || remoteWord.MatchString(text) {
			remotes = append(remotes, text)
		}
	}
	return remotes
}
