package history

import (
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// A result is a tool's answer, before it is matched to its call.
type result struct {
	id, name string
	content  wire.Value  // text, or blocks
	data     []tool.Text // JSON of the tool's own, in which no block is looked for
	failed   bool
}

// readResultBlock reads a result that stands in a user's message.
func (r *reader) readResultBlock(block wire.Value) {
	found := result{
		id:      r.first(block, "tool_use_id", "toolUseId", "call_id", "id").Text(),
		name:    r.Get(block, "name").Text(),
		content: r.first(block, "content", "parts"),
		failed:  r.isMarkedFailed(block),
	}
	if response := r.Get(block, "response"); response.Present() { // Gemini's
		found.data = appendText(nil, response)
		found.failed = found.failed || reportsError(response)
	}
	found.setOutput(r.Get(block, "result"))
	r.addResult(found)
}

// readResultItem reads a typed result of Responses or Interactions.
func (r *reader) readResultItem(item wire.Value) {
	found := result{
		id:     r.first(item, "call_id", "id").Text(),
		name:   r.Get(item, "name").Text(),
		failed: r.isMarkedFailed(item),
	}
	output := r.first(item, "output", "result")
	switch r.Get(item, "type").Text() {
	case "shell_call_output":
		for _, command := range output.Objects() {
			found.data = appendText(found.data, r.Get(command, "stdout"))
			found.data = appendText(found.data, r.Get(command, "stderr"))
			found.failed = found.failed || r.Dig(command, "outcome", "exit_code").Raw != "0"
		}
	case "computer_call_output":
		found.content = output
	case "tool_search_output":
		found.data = appendText(nil, r.Get(item, "tools"))
	default:
		found.setOutput(output)
	}
	r.addResult(found)
}

// setOutput takes a value that may be text, blocks, or an object of the tool's own.
func (found *result) setOutput(output wire.Value) {
	if output.IsString() || output.IsArray() {
		found.content = output
		return
	}
	found.data = appendText(found.data, output)
}

// readResultsWithCalls reads the results of Cohere's first API, each of which repeats its call.
func (r *reader) readResultsWithCalls(object wire.Value) {
	list := r.Either(object, "toolResults", "tool_results")
	if list.Present() && !list.IsArray() {
		r.untrusted(Unrecognised, list)
	}
	for _, entry := range list.Elements() {
		repeated := r.Get(entry, "call")
		found := result{name: r.Get(repeated, "name").Text()}
		outputs := r.Get(entry, "outputs")
		if found.name == "" || !outputs.IsArray() {
			r.untrusted(UnknownCall, entry)
			continue
		}
		if r.calls.nextNamed(found.name) == nil {
			r.readCall("", repeated)
		}
		for _, output := range outputs.Elements() {
			found.data = appendText(found.data, output)
		}
		r.addResult(found)
	}
}

// readVendorsResult reads what a tool that the vendor ran has left in the model's turn.
func (r *reader) readVendorsResult(block wire.Value) {
	entry := tool.Entry{Origin: VendorTool, Texts: appendText(nil, block)}
	made := r.calls.byID[r.first(block, "tool_use_id", "toolUseId", "call_id").Text()]
	if made != nil && made.vendorRuns {
		made.Answered = true
		made.Failed = r.isMarkedFailed(block)
		entry.Call = &made.PastCall
	}
	r.entries = append(r.entries, entry)
}

func (r *reader) addResult(found result) {
	made := r.calls.find(found.id, found.name)
	if made == nil {
		r.entries = append(r.entries, tool.Entry{Origin: UnknownCall, Texts: appendText(found.data, found.content)})
		return
	}
	made.Answered = true
	made.Failed = made.Failed || found.failed
	entry := tool.Entry{Kind: tool.EntryResult, Call: &made.PastCall, Texts: found.data}
	if !found.content.IsArray() && found.content.Present() {
		r.readResultPart(&entry, found.content)
	}
	for _, block := range found.content.Elements() {
		r.readResultPart(&entry, block)
	}
	switch {
	case made.isStandIn: // no tool ran: the client only says that it has none of that name
		entry.Kind = tool.EntryModel
		entry.Call = nil
	case made.vendorRuns:
		entry.Kind = tool.EntryUntrusted
		entry.Origin = VendorTool
	}
	r.entries = append(r.entries, entry)
}

func (r *reader) readResultPart(entry *tool.Entry, block wire.Value) {
	if block.IsString() || block.IsObject() {
		r.readBlock(entry, block)
		return
	}
	entry.Texts = appendText(entry.Texts, block)
}

func (r *reader) isMarkedFailed(object wire.Value) bool {
	status := r.Get(object, "status").Text()
	isError := r.first(object, "is_error", "isError").Raw == "true"
	return isError || status == "error" || status == "failed" || status == "incomplete"
}

// reportsError reads Gemini's mark. The object is the tool's own, so it may spell and repeat keys as it likes.
func reportsError(response wire.Value) bool {
	for key, member := range response.Members() {
		if key == "error" && (hasContent(member) || member.Raw == "true") {
			return true
		}
	}
	return false
}
