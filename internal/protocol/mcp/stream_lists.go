package mcp

import (
	"slices"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// listsIn returns the lists in m that a rule reads. It leaves out the answer to requests of other methods.
func (s *Stream) listsIn(m *Message) []List {
	var lists []List
	for _, list := range allLists {
		if !s.options.Listing(list.Kind).Read || !m.Has(list) {
			continue
		}
		answersOther := s.isOwn(m) && !slices.ContainsFunc(s.client.Requests, list.isAskedBy)
		if !answersOther {
			lists = append(lists, list)
		}
	}
	return lists
}

// listed returns a part for each entry of a message's lists.
func (s *Stream) listed(index int) ([]wire.Part, error) {
	m := &s.last.messages[index]
	var parts []wire.Part
	for _, list := range s.listsIn(m) {
		entries, err := entriesOf(m, list)
		if err != nil && s.options.Listing(list.Kind).Optional {
			continue
		}
		if err != nil {
			return nil, err
		}
		for i, entry := range entries {
			parts = append(parts, wire.Part{Stage: decision.StageListing, Message: entry, Path: messagePath(index) + list.entryPath(i)})
		}
	}
	return parts, nil
}

// entriesOf returns each entry of a list as the rules get it.
func entriesOf(m *Message, list List) ([]tool.Message, error) {
	var entries []tool.Message
	if list == ToolList {
		tools, err := m.Listed()
		for i := range tools {
			entries = append(entries, tool.Message{Tools: tools[i : i+1]})
		}
		return entries, err
	}
	items, err := m.Items(list)
	for i := range items {
		entries = append(entries, tool.Message{Items: items[i : i+1]})
	}
	return entries, err
}

// filtered returns a message without the entries that are removed.
func (s *Stream) filtered(m *Message, index int, edits map[string]string) string {
	changes := map[string]string{}
	for _, list := range s.listsIn(m) {
		var kept []string
		listed := 0
		for _, entry := range wire.At(m.Result, list.Key).Objects() {
			if _, isRemoved := edits[messagePath(index)+list.entryPath(listed)]; !isRemoved {
				kept = append(kept, m.original(entry))
			}
			listed++
		}
		// Another caller may be shown less, on this page or a later one, and
		// clients cache all pages under the first one's scope.
		mustBePrivate := s.options.Listing(list.Kind).Private && m.isShared()
		if len(kept) < listed || mustBePrivate {
			changes[list.Key] = wire.Array(kept...)
		}
	}
	if len(changes) == 0 {
		return m.original(m.Raw)
	}
	return m.withLists(changes)
}
