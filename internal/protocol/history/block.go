package history

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// A blockKind is what a part of a message or of a result is.
type blockKind int

const (
	unknownBlock blockKind = iota
	textBlock
	jsonBlock
	silentBlock // it brings the model nothing from outside: its own thoughts, or a setting
	callBlock
	resultBlock
	attachmentBlock
	vendorsBlock
	compactionBlock
)

// blockKinds go by a block's type or, for Gemini and Bedrock, which have none, by its key.
var blockKinds = byKind(map[blockKind][]string{
	textBlock: {"text", "input_text", "output_text", "TEXT"},
	jsonBlock: {"json"},
	silentBlock: {
		"thinking", "redacted_thinking", "reasoning", "reasoning_text", "summary_text", "thought", "refusal", "fallback", "THINKING",
		"tool_addition", "tool_removal", "tool_reference", "reasoningContent", "cachePoint", "cache_control",
		"thoughtSignature", "thought_signature", "partMetadata", "part_metadata",
		"videoMetadata", "video_metadata", "mediaResolution", "media_resolution",
	},
	callBlock:   {"tool_use", "server_tool_use", "mcp_tool_use", "toolUse", "functionCall", "function_call"},
	resultBlock: {"tool_result", "toolResult", "functionResponse", "function_response", "function_result"},
	attachmentBlock: {
		"image", "image_url", "input_image", "image_file", "computer_screenshot", "audio", "audio_url", "input_audio",
		"video", "video_url", "input_video", "file", "file_url", "input_file", "document", "document_url", "container_upload",
		"search_result", "searchResult", "citationsContent", "inlineData", "inline_data", "fileData", "file_data",
		"IMAGE", "IMAGE_URL", "AUDIO", "VIDEO", "DOCUMENT",
	},
	vendorsBlock: {
		"executableCode", "executable_code", "codeExecutionResult", "code_execution_result",
		"toolCall", "tool_call", "toolResponse", "tool_response",
	},
	compactionBlock: {"compaction", "compaction_summary", "context_compaction"},
})

func byKind(lists map[blockKind][]string) map[string]blockKind {
	kinds := map[string]blockKind{}
	for kind, names := range lists {
		for _, name := range names {
			kinds[name] = kind
		}
	}
	return kinds
}

// readContent adds a message: its text as one entry, and an entry for each other block.
func (r *reader) readContent(speaker tool.EntryKind, content wire.Value) {
	entry := tool.Entry{Kind: speaker}
	if speaker == tool.EntryUntrusted {
		entry.Origin = Unrecognised
	}
	if content.IsArray() {
		for _, block := range content.Elements() {
			r.readBlock(&entry, block)
		}
	} else if content.Present() {
		r.readBlock(&entry, content)
	}
	if len(entry.Texts) == 0 {
		return
	}
	r.entries = append(r.entries, entry)
	if speaker == tool.EntryUser {
		r.calls.endTurn()
	}
}

// readBlock adds a block's text to the entry of its message or result.
func (r *reader) readBlock(entry *tool.Entry, block wire.Value) {
	if block.IsString() {
		entry.Texts = appendText(entry.Texts, block)
		return
	}
	if !block.IsObject() {
		r.untrusted(Unrecognised, block)
		return
	}
	block = block.Indexed()
	if kind := r.Get(block, "type").Text(); kind != "" {
		r.readTypedBlock(entry, kind, block)
		return
	}
	for key, member := range block.Members() {
		if !member.Present() {
			continue
		}
		if key == "guardContent" { // Bedrock's wrapper of text or an image that its guardrail reads
			r.readGuarded(entry, member)
			continue
		}
		if blockKinds[key] != unknownBlock {
			member = r.Get(block, key) // which notes a key that comes twice
		}
		r.readPart(entry, blockKinds[key], member)
	}
}

func (r *reader) readGuarded(entry *tool.Entry, guarded wire.Value) {
	if text := r.Dig(guarded, "text", "text"); text.IsString() {
		entry.Texts = appendText(entry.Texts, text)
		return
	}
	r.untrusted(Attachment)
}

func (r *reader) readTypedBlock(entry *tool.Entry, name string, block wire.Value) {
	kind := blockKinds[name]
	isCohereData := name == "document" && entry.Call != nil && r.Dig(block, "document", "data").Present()
	switch {
	case isCohereData:
		entry.Texts = appendText(entry.Texts, r.Dig(block, "document", "data"))
	case kind == textBlock:
		if entry.Kind == tool.EntryModel && r.hasAny(block, searchTraces) {
			r.untrusted(VendorTool)
		}
		if r.hasAny(block, field{"toolResult", "functionResponse", "function_response"}) { // a server that ignores types reads those
			r.untrusted(Ambiguous, block)
			return
		}
		r.readPart(entry, kind, r.Get(block, "text"))
	case kind == jsonBlock:
		r.readPart(entry, kind, r.Get(block, "json"))
	case kind == unknownBlock && isVendorsType(name):
		r.readVendorsResult(block)
	default:
		r.readPart(entry, kind, block)
	}
}

// readPart reads what a block holds, and distrusts a kind that has no place where it stands.
func (r *reader) readPart(entry *tool.Entry, kind blockKind, part wire.Value) {
	isInResult := entry.Call != nil
	isModels := entry.Kind == tool.EntryModel && !isInResult
	switch {
	case kind == silentBlock:
	case kind == textBlock && (part.IsString() || !part.Present()), kind == jsonBlock && isInResult:
		entry.Texts = appendText(entry.Texts, part)
	case kind == callBlock && isModels:
		r.readCall(r.first(part, "toolUseId", "id").Text(), part)
	case kind == vendorsBlock, kind == resultBlock && isModels:
		r.readVendorsResult(part)
	case kind == resultBlock && !isInResult:
		r.readResultBlock(part)
	case kind == attachmentBlock:
		r.untrusted(Attachment)
	case kind == compactionBlock:
		r.unseen(Compacted)
	default:
		r.untrusted(Unrecognised, part)
	}
}

// isVendorsType reports whether a type is that of a step which the vendor takes
// itself. The types of calls and results that the client runs are tested before it.
func isVendorsType(kind string) bool {
	isResult := strings.HasSuffix(kind, "_result") && kind != "search_result" && kind != "tool_result"
	return isResult || strings.HasSuffix(kind, "_call") || strings.HasPrefix(kind, "mcp_") || kind == "server_tool_use"
}
