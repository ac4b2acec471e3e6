package dialect

// listed reads one of a list of runs or sessions, or of a session's events or items.
func (p *Proposals) listed(entry value) {
	p.requiredAction(p.get(entry, "required_action"))
	p.items(p.get(entry, "required_actions"), false)
	p.agentToolUse(p.get(entry, "type").Text(), entry)
	// A turn's other items are history, which nobody runs again.
	if p.get(entry, "turn_id").Present() && p.get(entry, "status").Text() == "in_progress" {
		p.items(entry, false)
	}
}

// requiredAction reads what an Assistants run waits for.
func (p *Proposals) requiredAction(action value) {
	p.toolCalls(p.get(p.get(action, "submit_tool_outputs"), "tool_calls"))
}

// agentToolUse reads the event on which the client of an Anthropic agent's session runs a tool.
func (p *Proposals) agentToolUse(kind string, event value) {
	if kind == "agent.custom_tool_use" {
		p.Format = FormatAnthropic
		p.wholeCall("", p.get(event, "name").Text(), p.get(event, "input"))
	}
}
