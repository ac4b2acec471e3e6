package rules

import (
	"toolgate.example/toolgate/internal/commands"
	"toolgate.example/toolgate/internal/flow"
	"toolgate.example/toolgate/internal/shell"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// remotesOf lists what the commands in an argument fetch from or push to.
func (t *flowTool) remotesOf(call *tool.Call, at fieldValue) ([]flowTarget, []decision.Finding) {
	var words []string
	flow.Walk(at.value, "", func(_, word string) { words = append(words, word) })
	if len(words) == 0 {
		return nil, nil
	}
	read, err := readWords(words)
	if err != nil {
		return nil, []decision.Finding{t.withoutMessage().finding(decision.UnreadableCall, call.Name, at.pointer, "%v", err)}
	}
	var targets []flowTarget
	line := commands.Read(read, "")
	for i := range line.Commands {
		for _, remote := range line.Commands[i].Remotes() {
			targets = append(targets, flowTarget{pointer: at.pointer, text: shell.Show(remote), isInText: true})
		}
	}
	return targets, nil
}
