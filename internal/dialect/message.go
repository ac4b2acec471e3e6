package dialect

import (
	"strconv"
	"strings"
)

// A Message is what an MCP server sends.
type Message struct {
	Raw    value
	ID     string // as JSON; empty in a notification
	Result value  // absent in a request
	Error  value
	Tools  value // of a listing
	// IsToolResult says that a client could take it for the answer to a call.
	IsToolResult bool
}

// ReadMessages reads an event from an MCP server, and reports whether it is a batch.
func ReadMessages(data string) (messages []Message, isBatch bool, fault *Fault) {
	if strings.IndexByte(data, '{') < 0 {
		return nil, false, nil
	}
	var c cursor
	root := c.parse(data)
	for _, object := range root.Objects() {
		m := Message{Raw: object, ID: c.get(object, "id").Raw, Result: c.get(object, "result"), Error: c.get(object, "error")}
		m.Tools = c.get(m.Result, "tools")
		m.IsToolResult = c.get(m.Result, "content").Present() || c.get(m.Result, "structuredContent").Present()
		messages = append(messages, m)
	}
	return messages, root.IsArray(), c.unreadable()
}

// PlainID is the same for two JSON-RPC ids that a client could match: some turn "1" into 1.
func PlainID(id string) string {
	if text := (value{Raw: id}); text.IsString() {
		id = text.Text()
	}
	if number, err := strconv.ParseFloat(strings.TrimSpace(id), 64); err == nil {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return id
}

// CallResult reads m as the answer to a tools/call.
func (m *Message) CallResult() (Result, *Fault) {
	var c cursor
	kind := c.get(m.Result, "resultType").Text()
	structured := c.get(m.Result, "structuredContent")
	result := Result{Broken: "has neither structuredContent nor one text block of JSON"}
	var blocks []value
	for _, block := range c.get(m.Result, "content").Objects() {
		blocks = append(blocks, block)
	}
	if structured.Present() {
		result = ResultOf(structured.Raw)
	} else if len(blocks) == 1 && c.get(blocks[0], "type").Text() == "text" {
		result = ResultOf(c.get(blocks[0], "text").Text())
	}
	// Since 2026-07-28 null is a value. Earlier servers write it for none.
	if result.Broken != "" && structured.Raw == "null" && kind == "complete" {
		result = Result{}
	}
	switch {
	case !m.Result.Present():
		result = ResultOf(m.Error.Raw)
		result.Outcome = Failed
	case c.get(m.Result, "isError").Raw == "true":
		result = ResultOf(m.Result.Raw)
		result.Outcome = Failed
	case structured.Present() || len(blocks) > 0: // an older client takes it for the result, whatever its type
	case kind == "input_required":
		result.Outcome = NeedsInput
	case kind == "task" || c.get(m.Result, "task").IsObject():
		result.Outcome = Deferred
	}
	return result, c.unreadable()
}

// Listed returns the tools of a listing.
func (m *Message) Listed() ([]Tool, *Fault) {
	var c cursor
	var tools []Tool
	for i, entry := range m.Tools.Objects() {
		tools = append(tools, Tool{Name: c.get(entry, "name").Text(), Entry: entry.Raw, list: "/result/tools", index: i})
	}
	return tools, c.unreadable()
}

// WithTools returns the listing with only some tools. It marks it private, so
// that no cache shows it to another caller.
func (m *Message) WithTools(tools []Tool) string {
	entries := make([]string, len(tools))
	for i := range tools {
		entries[i] = tools[i].Entry
	}
	result := value{Raw: m.Result.With("tools", "["+strings.Join(entries, ",")+"]")}
	if m.IsShared() {
		result.Raw = result.With("cacheScope", `"private"`)
	}
	return m.Raw.With("result", result.Raw)
}

// IsShared reports whether a listing invites caches to share it.
func (m *Message) IsShared() bool {
	scope, err := m.Result.Get("cacheScope")
	return err != nil || (scope.Present() && scope.Text() != "private")
}
