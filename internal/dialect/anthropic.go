package dialect

// anthropic reads Messages and its batches.
func (r *Reader) anthropic(body value, at string, depth int) {
	r.conversation(r.get(body, "messages"), at, "messages")
	r.blocks(body, "system", func() string { return at })
	if requests := r.get(body, "requests"); requests.Present() {
		r.inlineBatch(requests, at+"/requests", depth)
	}
}

// mcpServers leaves Entry empty: a server's entry holds its token.
func (r *Reader) mcpServers(list value, at string) {
	if !list.Present() {
		return
	}
	if r.servers == nil {
		r.servers = map[string]bool{}
	}
	r.eachEntry(list, Tool{List: at + "/mcp_servers", Index: -1}, func(server value, place Tool) {
		r.servers[r.get(server, "name").Text()] = true
		r.remoteServer(server, place)
	})
}

// blocks reads a message's content for tools that are added in mid-conversation.
func (r *Reader) blocks(message value, key string, at func() string) {
	list := r.get(message, key)
	for i, block := range list.Objects() {
		switch r.get(block, "type").Text() {
		case "tool_addition":
			r.toolAddition(block, child(list, at()+"/"+key, i))
		case "compaction":
			changes := r.get(block, "tool_changes")
			for j, change := range changes.Objects() {
				r.toolAddition(change, child(changes, child(list, at()+"/"+key, i)+"/tool_changes", j))
			}
		}
	}
}

// toolAddition passes over references, which only point at an offered tool.
func (r *Reader) toolAddition(block value, at string) {
	tool := r.get(block, "tool")
	if definition := r.get(tool, "definition"); definition.Present() {
		r.toolList(definition, at+"/tool/definition")
	} else if r.get(tool, "type").Text() == "tool_definition" {
		r.implied("", at+"/tool")
	}
}
