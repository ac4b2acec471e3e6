package mcp

import (
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// A Message is what an MCP server sends.
type Message struct {
	Raw    wire.Value
	ID     string     // as JSON; empty in a notification
	Result wire.Value // absent in a request
	Error  wire.Value
	Tools  wire.Value // of a listing
	// IsToolResult says that a client could take it for the answer to a call.
	IsToolResult bool
}

// ReadMessages reads an event from an MCP server, and reports whether it is a batch.
func ReadMessages(data string) (messages []Message, isBatch bool, err error) {
	if strings.IndexByte(data, '{') < 0 {
		return nil, false, nil
	}
	var c wire.Cursor
	root := c.Parse(data)
	for _, object := range root.Objects() {
		m := Message{Raw: object, ID: c.Get(object, "id").Raw, Result: c.Get(object, "result"), Error: c.Get(object, "error")}
		m.Tools = c.Get(m.Result, "tools")
		m.IsToolResult = c.Get(m.Result, "content").Present() || c.Get(m.Result, "structuredContent").Present()
		messages = append(messages, m)
	}
	return messages, root.IsArray(), c.Unreadable()
}

// plainID is the same for two JSON-RPC ids that a client could match: some turn "1" into 1.
func plainID(id string) string {
	if text := (wire.Value{Raw: id}); text.IsString() {
		id = text.Text()
	}
	if number, err := strconv.ParseFloat(strings.TrimSpace(id), 64); err == nil {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return id
}

// CallResult reads m as the answer to a tools/call.
func (m *Message) CallResult() (tool.Result, error) {
	var c wire.Cursor
	kind := c.Get(m.Result, "resultType").Text()
	structured := c.Get(m.Result, "structuredContent")
	result := tool.Result{Broken: "has neither structuredContent nor one text block of JSON"}
	var blocks []wire.Value
	for _, block := range c.Get(m.Result, "content").Objects() {
		blocks = append(blocks, block)
	}
	if structured.Present() {
		result = tool.ParseResult(structured.Raw)
	} else if len(blocks) == 1 && c.Get(blocks[0], "type").Text() == "text" {
		result = tool.ParseResult(c.Get(blocks[0], "text").Text())
	}
	// Since 2026-07-28 null is a value. Earlier servers write it for none.
	if result.Broken != "" && structured.Raw == "null" && kind == "complete" {
		result = tool.Result{}
	}
	switch {
	case !m.Result.Present():
		result = tool.ParseResult(m.Error.Raw)
		result.Status = tool.Failed
	case c.Get(m.Result, "isError").Raw == "true":
		result = tool.ParseResult(m.Result.Raw)
		result.Status = tool.Failed
	case structured.Present() || len(blocks) > 0: // an older client takes it for the result, whatever its type
	case kind == "input_required":
		result.Status = tool.NeedsInput
	case kind == "task" || c.Get(m.Result, "task").IsObject():
		result.Status = tool.Deferred
	}
	return result, c.Unreadable()
}

// Listed returns the tools of a listing.
func (m *Message) Listed() ([]tool.Tool, error) {
	var c wire.Cursor
	var tools []tool.Tool
	for i, entry := range m.Tools.Objects() {
		tools = append(tools, tool.Tool{Name: c.Get(entry, "name").Text(), Entry: entry.Raw, List: "/result/tools", Index: i})
	}
	return tools, c.Unreadable()
}

// WithTools returns the listing with only some tools. It marks it private, so
// that no cache shows it to another caller.
func (m *Message) WithTools(tools []tool.Tool) string {
	entries := make([]string, len(tools))
	for i := range tools {
		entries[i] = tools[i].Entry
	}
	result := wire.Value{Raw: m.Result.With("tools", "["+strings.Join(entries, ",")+"]")}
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
