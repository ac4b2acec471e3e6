package mcp

import (
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// Listed returns the tools of a listing.
func (m *Message) Listed() ([]tool.Tool, error) {
	if m.err != nil {
		return nil, m.err
	}
	var c wire.Cursor
	var tools []tool.Tool
	for i, entry := range objectsOf(&c, m.Tools) {
		if hasOddKey(entry) {
			c.Fail(errOddKey)
		}
		name := withValidUTF8(c.Get(entry, "name").Text())
		tools = append(tools, tool.Tool{Name: name, Entry: strictEntry(name, entry), List: "/result/tools", Index: i})
	}
	return tools, c.Unreadable()
}

// strictEntry is a definition as the rules get it, which is always strict JSON.
// One that is not, such as a schema with Infinity, is quoted whole, so that a pin still covers all of it.
func strictEntry(name string, entry wire.Value) string {
	if _, err := strictjson.ParseString(entry.Raw); err == nil {
		return entry.Raw
	}
	return `{"name":` + strictjson.Quote(name) + `,"text":` + strictjson.Quote(entry.Raw) + `}`
}

func withValidUTF8(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// withEntries returns the listing with only some of its tools. It marks it
// private, so that no cache shows it to another caller.
func (m *Message) withEntries(entries []string) string {
	result := wire.Value{Raw: m.Result.With("tools", "["+strings.Join(entries, ",")+"]")}
	if m.isShared() {
		result.Raw = result.With("cacheScope", `"private"`)
	}
	return m.Raw.With("result", result.Raw)
}

// isShared reports whether a listing invites caches to share it.
func (m *Message) isShared() bool {
	scope, err := m.Result.Get("cacheScope")
	return err != nil || (scope.Present() && scope.Text() != "private")
}
