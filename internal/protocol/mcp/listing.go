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
	for i, entry := range m.Tools.Objects() {
		if hasOddKey(entry) {
			c.Fail(errOddKey)
		}
		name := strings.ToValidUTF8(m.text(c.Get(entry, "name")), "\uFFFD")
		tools = append(tools, tool.Tool{Name: name, Entry: m.strictEntry(name, entry), List: "/result/tools", Index: i})
	}
	return tools, c.Unreadable()
}

// strictEntry is a definition as the rules get it, which is always strict JSON.
// One that is not, such as a schema with Infinity, is quoted whole, so that a pin still covers all of it.
func (m *Message) strictEntry(name string, entry wire.Value) string {
	sent := m.original(entry)
	if sent == entry.Raw {
		return sent
	}
	if _, err := strictjson.ParseString(sent); err == nil { // it is deeper than the stand-in
		return sent
	}
	return `{"name":` + strictjson.Quote(name) + `,"text":` + strictjson.Quote(sent) + `}`
}

// withLists returns the listing with other entries under some keys. It marks it
// private, so that no cache shows it to another caller.
func (m *Message) withLists(changes map[string]string) string {
	if m.isShared() {
		changes["cacheScope"] = `"private"`
	}
	return m.with(m.Raw, map[string]string{"result": m.with(m.Result, changes)})
}

// with returns an object as it was sent, but for new values under some keys, however those were spelt.
func (m *Message) with(object wire.Value, changes map[string]string) string {
	var members []string
	for name, member := range object.Members() {
		text := strictjson.Quote(name) + ":" + m.original(member)
		for key, value := range changes {
			if strictjson.SameKey(name, key) {
				text = strictjson.Quote(key) + ":" + value
			}
		}
		members = append(members, text)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// isShared reports whether a listing invites caches to share it.
func (m *Message) isShared() bool {
	scope, err := m.Result.Get("cacheScope")
	return err != nil || (scope.Present() && scope.Text() != "private")
}
