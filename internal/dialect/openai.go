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
		if r.get(agent, "type").Text() == "agent_reference" { // Azure's, by name
			r.implied(StoredPrefix+"agent", at+"/agent")
		}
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
		switch tools := r.get(item, "tools"); {
		case !tools.Present() || r.isOnly("mcp_list_tools", item): // which records what a server said
		case tools.IsObject() && r.isOnly("configuration_update", item):
			r.toolUpdate(tools, here()+"/tools")
		default:
			r.toolList(tools, here()+"/tools")
		}
		if found := r.get(item, "result"); found.Present() && r.get(item, "type").Text() == "tool_search_result" { // Gemini's
			r.toolList(found, here()+"/result")
		}
		r.attachments(item, here)
		r.blocks(item, "content", here)
	}
}

// isOnly reports whether item is of a type and nothing else. With a role it is
// a message to a server that ignores its type.
func (r *Reader) isOnly(kind string, item value) bool {
	return r.get(item, "type").Text() == kind && !r.get(item, "role").Present()
}

// toolUpdate passes over references, which only point at an offered tool.
func (r *Reader) toolUpdate(update value, at string) {
	for _, key := range [...]string{"add", "replace"} {
		r.eachEntry(r.get(update, key), Tool{List: at + "/" + key, Index: -1}, func(change value, place Tool) {
			if definition := r.get(change, "definition"); definition.Present() {
				r.toolList(definition, place.Path()+"/definition")
			} else if !r.get(change, "reference").Present() {
				r.add(place)
			}
		})
	}
}

// attachments reads the tools that a thread's message hands its files to. The
// place is a function because few of a history's messages ever need theirs.
func (r *Reader) attachments(message value, at func() string) {
	list := r.get(message, "attachments")
	for i, attachment := range list.Objects() {
		r.toolsOf(attachment, child(list, at()+"/attachments", i))
	}
}
