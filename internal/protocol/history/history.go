package history

import (
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// The origins of untrusted and unseen entries.
const (
	Attachment   = "an attachment"
	VendorTool   = "a tool that the vendor runs"
	UnknownCall  = "the result of a call that the history does not show clearly"
	Unrecognised = "a part of the request that toolgate does not recognise"
	Ambiguous    = "a request that servers would read in different ways"
	PlainPrompt  = "a prompt with no roles"
	KeptHistory  = "history that the vendor keeps"
	Compacted    = "compacted history"
)

// Options say how calls are named, so that rules see the names that they see in proposals.
type Options struct {
	Client *wire.Client
	// InNamespace names a function that is called in a namespace.
	InNamespace func(namespace, bare string) (name string, otherNames []string)
	// IsStandIn reports whether a call is one that toolgate put in place of a blocked one.
	IsStandIn func(name string, call wire.Value) bool
}

// A field is a key of a request, in each spelling that some API has for it.
type field []string

var (
	wrapperFields = field{
		"request", "chatRequest", "generateContentRequest", "generate_content_request", "interaction",
		"body", "extra_body", "additionalModelRequestFields", "thread",
	}
	systemFields  = field{"system", "instructions", "systemInstruction", "system_instruction", "preamble", "preambleOverride"}
	historyFields = field{"messages", "input", "contents", "chat_history", "chatHistory"}
	resultsFields = field{"tool_results", "toolResults"}
	keptFields    = field{
		"previous_response_id", "previous_interaction_id", "conversation", "conversation_id", "conversationId",
		"cachedContent", "cached_content", "thread_id", "tool_outputs", "additional_messages",
	}
	attachmentFields = field{"documents", "images", "attachments", "files", "file_ids", "search_results"}
	batchFields      = field{"requests", "batch"}
)

type reader struct {
	wire.Assembler // for its cursor, and its reading of typed calls
	options        Options
	entries        []tool.Entry
	calls          callIndex
	histories      int // a server reads only one
}

// Read returns the entries of a request's conversation, oldest first.
func Read(body wire.Value, options Options) []tool.Entry {
	r := reader{options: options}
	r.readRequest(body, 0)
	if r.Err() != nil || r.histories > 1 {
		r.distrustAll()
	}
	if len(r.entries) == 0 && r.histories == 0 {
		r.untrusted(Unrecognised, body)
	}
	return r.entries
}

func (r *reader) readRequest(body wire.Value, depth int) {
	if depth > wire.MaxNesting {
		r.untrusted(Unrecognised, body)
		return
	}
	body = body.Indexed()
	if r.hasAny(body, keptFields) || r.hasAny(body, batchFields) {
		r.unseen(KeptHistory)
	}
	for _, key := range systemFields {
		r.readSystem(r.Get(body, key))
	}
	if r.hasAny(body, attachmentFields) {
		r.untrusted(Attachment)
	}
	for _, key := range historyFields {
		r.readHistory(r.Get(body, key), depth)
	}
	r.readLatestTurn(body)
	r.readPrompt(body)
	for _, key := range wrapperFields {
		if inner := r.Get(body, key); inner.IsObject() {
			r.readRequest(inner, depth+1)
		}
	}
}

func (r *reader) readSystem(system wire.Value) {
	if parts := r.Get(system, "parts"); parts.Present() { // Gemini ignores the role here
		system = parts
	}
	r.readContent(tool.EntrySystem, system)
}

func (r *reader) readHistory(history wire.Value, depth int) {
	if !history.Present() {
		return
	}
	if counted := r.Get(history, "converse"); counted.IsObject() { // Bedrock's count of tokens
		r.readRequest(counted, depth+1)
		return
	}
	if r.Get(history, "messages").IsArray() { // Alibaba's own API
		r.readRequest(history, depth+1)
		return
	}
	r.histories++
	if !history.IsArray() {
		r.readItem(history)
	}
	for _, item := range history.Elements() {
		r.readItem(item)
	}
}

// readLatestTurn reads what the first version of Cohere's API has beside the history.
func (r *reader) readLatestTurn(body wire.Value) {
	if message := r.Get(body, "message"); hasContent(message) {
		if r.hasAny(body, field{"messages", "input", "contents"}) {
			r.histories++
		}
		r.readContent(tool.EntryUser, message)
	}
	r.readResultsWithCalls(body)
}

// readPrompt reads a stored prompt, or a completion's text. That may be a whole
// conversation in a template, so nothing in it is known to be the user's.
func (r *reader) readPrompt(body wire.Value) {
	prompt := r.Get(body, "prompt")
	switch {
	case prompt.IsObject():
		r.unseen(KeptHistory)
	case hasContent(prompt):
		r.untrusted(PlainPrompt, prompt)
	}
}

// distrustAll is for a body with more than one reading, in which no part is sure to be what it seems.
func (r *reader) distrustAll() {
	for i := range r.entries {
		r.entries[i] = tool.Entry{Origin: Ambiguous, Texts: r.entries[i].Texts}
	}
	r.untrusted(Ambiguous)
}

func (r *reader) untrusted(origin string, values ...wire.Value) {
	entry := tool.Entry{Kind: tool.EntryUntrusted, Origin: origin}
	for _, value := range values {
		entry.Texts = appendText(entry.Texts, value)
	}
	r.entries = append(r.entries, entry)
}

func (r *reader) unseen(origin string) {
	r.entries = append(r.entries, tool.Entry{Kind: tool.EntryUnseen, Origin: origin})
}

func (r *reader) hasAny(object wire.Value, keys field) bool {
	for _, key := range keys {
		if hasContent(r.Get(object, key)) {
			return true
		}
	}
	return false
}

// first returns the member under the first of the keys that the object has.
func (r *reader) first(object wire.Value, keys ...string) wire.Value {
	for _, key := range keys {
		if member := r.Get(object, key); member.Present() {
			return member
		}
	}
	return wire.Value{}
}

// hasContent is false for what clients send in place of nothing.
func hasContent(value wire.Value) bool {
	if value.IsString() {
		return value.Raw != `""`
	}
	for range value.Members() {
		return true
	}
	for range value.Elements() {
		return true
	}
	return false
}

func appendText(texts []tool.Text, value wire.Value) []tool.Text {
	if !value.Present() {
		return texts
	}
	return append(texts, tool.Text{Value: value})
}
