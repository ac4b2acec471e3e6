package history

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// speakers has the roles that are no tool's. Any other is untrusted.
var speakers = map[string]tool.EntryKind{
	"system":    tool.EntrySystem,
	"developer": tool.EntrySystem,
	"user":      tool.EntryUser,
	"assistant": tool.EntryModel,
	"model":     tool.EntryModel,
	"chatbot":   tool.EntryModel,
}

// messageKeys are those under which a message may have a list or an object:
// the ones that are read, and the ones that no model is shown.
var messageKeys = setOf(
	"content", "parts", "message", "tool_results", "toolResults",
	"cache_control", "metadata", "output_config", "tools", "providerOptions", "provider_options",
	"provider_specific_fields", "internal_chat_message_metadata_passthrough",
)

var (
	attachmentKeys = setOf("images", "attachments", "audio", "files", "documents")
	// searchTraces show that the vendor searched for an earlier answer.
	searchTraces = field{"annotations", "executed_tools"}
)

func setOf(words ...string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}

// readItem reads one entry of a history: a message, or a typed item of Responses or Interactions.
func (r *reader) readItem(item wire.Value) {
	if !item.IsObject() {
		r.readBareItem(item)
		return
	}
	item = item.Indexed()
	switch kind := r.Get(item, "type").Text(); kind {
	case "", "message":
		r.readMessage(item)
	case "user_input":
		r.readContent(tool.EntryUser, r.Get(item, "content"))
	case "model_output":
		r.readContent(tool.EntryModel, r.Get(item, "content"))
	case "item_reference":
		r.unseen(KeptHistory)
	case "additional_tools", "mcp_approval_request", "mcp_approval_response", "compaction_trigger", "configuration_update":
	default:
		r.readTypedItem(kind, item)
	}
}

func (r *reader) readBareItem(item wire.Value) {
	if item.IsString() {
		r.readContent(tool.EntryUser, item)
		return
	}
	r.untrusted(Unrecognised, item)
}

func (r *reader) readTypedItem(kind string, item wire.Value) {
	switch {
	case strings.HasSuffix(kind, "_call"):
		r.readCallItem(kind, item)
	case kind == "tool_search_output" && r.Get(item, "execution").Text() != "client":
		r.readVendorsResult(item)
	case strings.HasSuffix(kind, "_call_output"), kind == "tool_search_output", kind == "function_result":
		r.readResultItem(item)
	case isVendorsType(kind):
		r.readVendorsResult(item)
	case r.Get(item, "role").Present():
		r.untrusted(Unrecognised, item)
	default: // Interactions takes the user's blocks with no message around them
		r.readContent(tool.EntryUser, item)
	}
}

func (r *reader) readMessage(message wire.Value) {
	role := strings.ToLower(r.Get(message, "role").Text())
	content := r.contentOf(message)
	hasParts := r.Get(message, "parts").Present()
	callID := r.first(message, "tool_call_id", "toolCallId").Text()
	isTools := role == "tool" || role == "function" || role == "ipython"
	speaker := speakers[role]
	switch {
	case r.hasAny(message, resultsFields):
		r.readResultsWithCalls(message)
		r.readContent(tool.EntryUntrusted, content)
	case speaker == tool.EntryModel:
		r.readModelsMessage(message, content)
		return
	case (isTools && !hasParts) || callID != "":
		name := r.first(message, "tool_name", "name").Text()
		r.addResult(result{id: callID, name: name, content: content, failed: r.isMarkedFailed(message)})
	case role == "" && hasParts: // Gemini's default
		r.readContent(tool.EntryUser, content)
	case role == "" && !content.Present():
		r.readBareObject(message)
		return
	default:
		r.readContent(speaker, content)
	}
	r.readOtherMembers(message)
}

// readBareObject reads an item with no type, role or content. Responses takes it for a reference.
func (r *reader) readBareObject(item wire.Value) {
	if r.Get(item, "id").Present() {
		r.unseen(KeptHistory)
		return
	}
	r.untrusted(Unrecognised, item)
}

// contentOf counts a message with two contents as a second history, since a server reads one of them.
func (r *reader) contentOf(message wire.Value) wire.Value {
	var content wire.Value
	for _, key := range [...]string{"content", "parts", "message"} {
		member := r.Get(message, key)
		if !member.Present() {
			continue
		}
		if content.Present() {
			r.histories++
		}
		content = member
	}
	return content
}

func (r *reader) readOtherMembers(message wire.Value) {
	for key, member := range message.Members() {
		switch {
		case messageKeys[key] || !hasContent(member):
		case attachmentKeys[key]:
			r.untrusted(Attachment)
		case !member.IsString():
			r.untrusted(Unrecognised, member)
		}
	}
}

func (r *reader) readModelsMessage(message, content wire.Value) {
	if r.hasAny(message, searchTraces) {
		r.untrusted(VendorTool)
	}
	r.readContent(tool.EntryModel, content)
	for _, entry := range r.Either(message, "toolCalls", "tool_calls").Objects() {
		call := r.first(entry, "function", "custom")
		if !call.Present() {
			call = entry
		}
		r.readCall(r.Get(entry, "id").Text(), call)
	}
	if call := r.Get(message, "function_call"); hasContent(call) {
		r.readCall("", call)
	}
}
