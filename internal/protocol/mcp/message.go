package mcp

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// codeSignInFirst is the error of a tool that will not start until its user has visited a URL.
const codeSignInFirst = "-32042"

// A Message is what an MCP server sends.
type Message struct {
	Raw    wire.Value
	ID     string     // as JSON; empty in a notification
	Result wire.Value // absent in a request
	Error  wire.Value
	Tools  wire.Value // of a listing

	// source gives the values above as they were sent, where they are stand-ins.
	source

	// err says that a key is repeated or misspelt, so that clients disagree on the fields above.
	err error

	// What any client could make of it, whichever of two keys it takes.
	ids          []string // each in its plain spelling
	results      []wire.Value
	hasResult    bool
	hasError     bool
	isToolResult bool
}

// ReadMessages reads an event from an MCP server, and reports whether it is a
// batch. It fails for a message that clients could read in different ways.
func ReadMessages(data string) (messages []Message, isBatch bool, err error) {
	read, err := readEvent(data)
	for i := 0; i < len(read.messages) && err == nil; i++ {
		err = read.messages[i].err
	}
	return read.messages, read.isBatch, err
}

// A payload is the data of one event.
type payload struct {
	messages  []Message
	isBatch   bool
	isLenient bool // the strict pass refuses it, and clients take it
}

func readEvent(data string) (payload, error) {
	if !strings.Contains(data, "{") {
		return payload{}, nil
	}
	root, from, err := parse(data)
	if err != nil {
		return payload{}, tool.Unreadable(err.Error())
	}
	read := payload{isBatch: root.IsArray(), isLenient: from.isLenient()}
	for _, object := range root.Objects() {
		read.messages = append(read.messages, readMessage(object, from))
	}
	return read, nil
}

// parse falls back on a stand-in for data that is not strict JSON.
func parse(data string) (wire.Value, source, error) {
	root, strictErr := strictjson.ParseString(data)
	if strictErr == nil {
		return root, source{}, nil
	}
	lenient, ok := newLenientSource(data)
	if !ok {
		return wire.Value{}, source{}, strictErr
	}
	root, err := strictjson.ParseString(lenient.standIn)
	return root, lenient, err
}

var errOddKey = errors.New("a key has invalid UTF-8 or a control character")

func readMessage(object wire.Value, from source) Message {
	var c wire.Cursor
	m := Message{Raw: object, source: from}
	m.ID = m.original(c.Get(object, "id"))
	m.Result = c.Get(object, "result")
	m.Error = c.Get(object, "error")
	m.Tools = c.Get(m.Result, "tools")
	if hasOddKey(object) || hasOddKey(m.Result) {
		c.Fail(errOddKey)
	}
	m.err = c.Unreadable()

	for _, id := range readings("id", object) {
		m.ids = append(m.ids, plainID(m.original(id)))
	}
	results := readings("result", object)
	m.hasResult = len(results) > 0
	m.hasError = len(readings("error", object)) > 0
	m.results = results
	m.isToolResult = len(readings("content", results...)) > 0 || len(readings("structuredContent", results...)) > 0
	return m
}

func hasOddKey(object wire.Value) bool {
	for key := range object.Members() {
		if withoutOddBytes(key) != key {
			return true
		}
	}
	return false
}

// isEnvelope reports whether m is JSON-RPC, and has nothing else at its top.
func (m *Message) isEnvelope() bool {
	for key := range m.Raw.Members() {
		if !slices.Contains([]string{"jsonrpc", "id", "method", "params", "result", "error"}, key) {
			return false
		}
	}
	return len(readings("jsonrpc", m.Raw)) > 0
}

// isHandshake reports whether m answers initialize.
func (m *Message) isHandshake() bool { return len(readings("protocolVersion", m.Result)) > 0 }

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
	if m.err != nil {
		return tool.Result{}, m.err
	}
	if !m.Result.Present() {
		return m.errorResult(), nil
	}
	var c wire.Cursor
	kind := c.Get(m.Result, "resultType").Text()
	structured := c.Get(m.Result, "structuredContent")
	content := c.Get(m.Result, "content")
	if c.Get(m.Result, "isError").Raw == "true" {
		result := tool.ParseResult(m.original(m.Result))
		result.Status = tool.Failed
		return result, c.Unreadable()
	}

	var blocks []wire.Value
	for _, block := range content.Objects() {
		blocks = append(blocks, block)
	}
	result := tool.Result{Broken: "has neither structuredContent nor one text block of JSON"}
	if structured.Present() {
		result = tool.ParseResult(m.original(structured))
	} else if len(blocks) == 1 && c.Get(blocks[0], "type").Text() == "text" {
		result = tool.ParseResult(m.text(c.Get(blocks[0], "text")))
	}
	// Since 2026-07-28 null is a value. Earlier servers write it for none.
	if result.Broken != "" && structured.Raw == "null" && kind == "complete" {
		result = tool.Result{}
	}
	result.IsStructured = structured.Present()
	result.Texts, result.HasMedia = m.texts(&c, blocks)
	switch {
	case structured.Present() || len(blocks) > 0: // an older client takes it for the result, whatever its type
	case kind == "input_required":
		result.Status = tool.NeedsInput
	case kind == "task" || c.Get(m.Result, "task").IsObject():
		result.Status = tool.Deferred
	}
	return result, c.Unreadable()
}

// texts returns the texts of content blocks, and reports whether some block has none.
func (m *Message) texts(c *wire.Cursor, blocks []wire.Value) (texts []string, hasMedia bool) {
	for _, block := range blocks {
		text := c.Get(block, "text")
		if c.Get(block, "type").Text() == "resource" {
			text = c.Get(c.Get(block, "resource"), "text")
		}
		if text.IsString() {
			texts = append(texts, m.text(text))
		}
		hasMedia = hasMedia || !text.IsString()
	}
	return texts, hasMedia
}

func (m *Message) errorResult() tool.Result {
	result := tool.ParseResult(m.original(m.Error))
	result.Status = tool.Failed
	if code, err := m.Error.Get("code"); err == nil && code.Raw == codeSignInFirst {
		result.Status = tool.NotRun
	}
	return result
}
