package dialect

// openAI reads Chat, Responses, Assistants, batches and agent sessions.
func (r *Reader) openAI(body value, at string, depth int) {
	if functions := r.get(body, "functions"); functions.Present() {
		r.toolList(functions, at+"/functions")
	}
	if r.get(body, "web_search_options").Present() {
		r.implied(webSearch, at+"/web_search_options")
	}
	r.conversation(r.get(body, "input"), at, "input")
	r.conversation(r.get(body, "additional_messages"), at, "additional_messages")
	r.attachments(body, func() string { return at })
	r.wrapped(body, "session", at, depth)
	r.wrapped(body, "thread", at, depth)

	if prompt := r.get(body, "prompt"); prompt.IsObject() { // elsewhere, prompt is text
		r.stored("prompt", prompt, "id", at+"/prompt")
	}
	r.stored("assistant", body, "assistant_id", at)
	r.stored("batch", body, "input_file_id", at)
	r.stored("agent", body, "agent_id", at)
	if agent := r.get(body, "agent"); agent.IsObject() {
		r.stored("agent", agent, "id", at+"/agent")
		r.request(agent, at+"/agent", depth+1)
	} else {
		r.stored("agent", body, "agent", at)
	}
}

// conversation reads the list under a key for the entries that add tools.
func (r *Reader) conversation(list value, at, key string) {
	for i, item := range list.Objects() {
		if r.fault != nil {
			return
		}
		here := func() string { return child(list, at+"/"+key, i) }
		if tools := r.get(item, "tools"); tools.Present() && !r.isListing(item) {
			r.toolList(tools, here()+"/tools")
		}
		r.attachments(item, here)
		r.blocks(item, "content", here)
	}
}

// isListing reports whether item only records what an MCP server said. With a
// role it is a message to a server that ignores its type.
func (r *Reader) isListing(item value) bool {
	return r.get(item, "type").Text() == "mcp_list_tools" && !r.get(item, "role").Present()
}

// attachments reads the tools that a thread's message hands its files to. The
// place is a function because few of a history's messages ever need theirs.
func (r *Reader) attachments(message value, at func() string) {
	list := r.get(message, "attachments")
	for i, attachment := range list.Objects() {
		r.toolsOf(attachment, child(list, at()+"/attachments", i))
	}
}
