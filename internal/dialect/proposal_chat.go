package dialect

// noChoice is for streams that have pieces like Chat's, and no choices.
const noChoice = -1

// choices reads Chat Completions, whole or streamed.
func (p *Proposals) choices(list value) {
	p.Format = FormatChat
	previous := -1
	looked := false
	for _, choice := range list.Objects() {
		choice = choice.Indexed()
		position := p.get(choice, "index")
		number := index(position)
		delta := p.get(choice, "delta")
		message := p.get(choice, "message")
		if delta.Present() {
			p.chat.unclear = p.chat.unclear || number <= previous || !isPlainIndex(position)
			previous = number
		}
		pieces := p.get(delta, "tool_calls")
		legacy := p.get(delta, "function_call")
		if pieces.Present() || legacy.Present() {
			p.irregular = p.irregular || (!looked && nests(list)) || nests(pieces)
			looked = true
		}
		p.toolCallPieces(number, pieces)
		if c := p.findChannel(number, "function"); c != nil {
			c.turnTo(p, p.leadingIndex(delta, pieces))
		}
		if name, arguments := p.get(legacy, "name"), p.get(legacy, "arguments"); !isBlank(name, arguments) {
			p.channel(number, "function_call").add(p, value{}, name, arguments)
		}
		// Writer mirrors each delta in the message.
		if calls := p.get(message, "tool_calls"); calls.Raw != pieces.Raw {
			p.toolCalls(calls)
		}
		if call := p.get(message, "function_call"); call.Raw != legacy.Raw {
			p.function(call)
		}
		if reason := p.get(choice, "finish_reason"); reason.Present() && reason.Raw != `""` {
			p.finishChannels(func(c *channel) bool { return c.choice == number })
		}
	}
}

// leadingIndex is that of a chunk's first piece, or noCall if it has text or no piece.
func (p *Proposals) leadingIndex(delta, pieces value) int {
	if p.get(delta, "content").Text() == "" {
		for _, entry := range pieces.Objects() {
			if position := p.get(entry, "index"); position.Raw != "-1" {
				return index(position)
			}
			return -1
		}
	}
	return noCall
}

// nests finds a list in a list, which some clients skip.
func nests(list value) bool {
	for _, element := range list.Elements() {
		if element.IsArray() {
			return true
		}
	}
	return false
}

// isBlank finds the empty fields that some servers write beside the real ones.
func isBlank(name, arguments value) bool { return name.Text() == "" && argumentText(arguments) == "" }

func (p *Proposals) toolCalls(list value) {
	for _, entry := range list.Objects() {
		if p.Format == "" {
			p.Format = FormatCohere
			if !p.get(p.get(entry, "function"), "arguments").IsString() {
				p.Format = FormatOllama
			}
		}
		p.function(p.get(entry, "function"))
		custom := p.get(entry, "custom")
		if name, input := p.get(custom, "name"), p.get(custom, "input"); !isBlank(name, input) {
			p.propose("", freeFormCall(name.Text(), argumentText(input)))
		}
		// Cohere's first API, where a call may have no parameters.
		name := p.get(entry, "name").Text()
		parameters := p.get(entry, "parameters")
		if parameters.Present() || (name != "" && (parameters.Raw != "" || (!p.get(entry, "function").Present() && !custom.Present()))) {
			p.wholeCall("", name, parameters)
		}
	}
}

func (p *Proposals) function(call value) {
	if name, arguments := p.get(call, "name"), p.get(call, "arguments"); !isBlank(name, arguments) {
		p.wholeCall("", name.Text(), arguments)
	}
}

func (p *Proposals) toolCallPieces(choice int, list value) {
	gap := 0
	for _, entry := range list.Objects() {
		entry = entry.Indexed()
		gap = p.place(choice, entry, gap)
		for _, keys := range [...][2]string{{"function", "arguments"}, {"custom", "input"}} {
			call := p.get(entry, keys[0])
			if name, piece := p.get(call, "name"), p.get(call, keys[1]); !isBlank(name, piece) {
				p.channel(choice, keys[0]).add(p, entry, name, piece)
			}
		}
	}
}
