package dialect

import "toolgate.example/toolgate/policy/decision"

// toolsOf reads the "tools" of any object.
func (r *Reader) toolsOf(object value, at string) {
	if list := r.get(object, "tools"); list.Present() {
		r.toolList(list, at+"/tools")
	}
}

func (r *Reader) toolList(list value, at string) {
	r.eachEntry(list, Tool{List: at, Index: -1}, func(entry value, place Tool) {
		place.Entry = entry.Raw
		r.tool(entry, place, 0)
	})
}

// eachEntry visits a list, or the lone value that stands in for one.
func (r *Reader) eachEntry(list value, place Tool, visit func(value, Tool)) {
	if !list.IsArray() {
		if list.Present() {
			visit(list, place)
		}
		return
	}
	for i, entry := range list.Elements() {
		if r.fault != nil {
			return
		}
		place.Index = i
		visit(entry, place)
	}
}

// within is the place of a list inside the entry at place.
func within(place Tool, key string) Tool {
	return Tool{Entry: place.Entry, List: place.Path() + "/" + key, Index: -1}
}

// named adds the tool at place. Where name is no string, the tool has none.
func (r *Reader) named(place Tool, prefix string, name value) {
	place.Name = name.Text()
	if place.Name != "" {
		place.Name = prefix + place.Name
	}
	r.add(place)
}

// tool reads one entry of a list of tools. An entry that different servers
// would read as different tools offers them all.
func (r *Reader) tool(entry value, place Tool, depth int) {
	entry = entry.Indexed()
	kind := r.get(entry, "type")
	name := r.get(entry, "name")
	before := len(r.found.Tools)
	understood := false
	isFunction := false
	switch kindName := kind.Text(); kindName {
	case "", "function", "custom", "inline_function":
		isFunction = true
		if kind.Present() && !kind.IsString() {
			r.add(place)
		}
	case "namespace":
		understood = r.namespace(entry, place, depth)
	case "mcp", "mcp_server", "remote_mcp", "agentcore_gateway":
		r.remoteServer(entry, place)
	case "mcp_toolset":
		// It only configures a server, which is listed beside it or kept with an agent.
		understood = true
		if !r.servers[r.get(entry, "mcp_server_name").Text()] {
			r.implied(StoredPrefix+"agent", place.Path())
		}
	default:
		builtin := place
		builtin.Name = builtinName(kindName)
		r.add(builtin)
	}
	// A router that does not know the type passes an entry with a schema on as a function.
	if name.Present() && (isFunction || r.get(entry, "input_schema").Present() || r.get(entry, "parameters").Present()) {
		r.named(place, "", name)
	}
	for _, key := range [...]string{"function", "custom"} {
		if definition := r.get(entry, key); definition.Present() {
			r.named(place, "", r.get(definition, "name"))
		}
	}
	bare := !kind.Present() && len(r.found.Tools) == before
	if r.keyedTools(entry, place, bare) {
		understood = understood || bare
	}
	if len(r.found.Tools) == before && !understood {
		r.add(place)
	}
}

func (r *Reader) namespace(entry value, place Tool, depth int) (understood bool) {
	if depth == maxWrappers {
		r.fail(Faultf(decision.TooLarge, "namespaces of tools nest over %d deep", maxWrappers))
	}
	members := r.get(entry, "tools")
	r.eachEntry(members, within(place, "tools"), func(member value, place Tool) {
		r.tool(member, place, depth+1)
	})
	return members.Present()
}

// remoteServer goes by the address: a server's label is the client's own word.
func (r *Reader) remoteServer(entry value, place Tool) {
	before := len(r.found.Tools)
	for _, key := range [...]string{"server_url", "url", "connector_id", "tunnel_id", "gateway_arn"} {
		if address := r.get(entry, key); address.Present() {
			r.named(place, MCPPrefix, address)
		}
	}
	transport := r.get(entry, "transport")
	config := r.get(entry, "config")
	for _, address := range [...]value{
		r.get(transport, "server_url"), r.get(r.get(config, "remoteMcp"), "url"), r.get(r.get(config, "agentCoreGateway"), "gatewayArn"),
	} {
		if address.Present() {
			r.named(place, MCPPrefix, address)
		}
	}
	if len(r.found.Tools) == before {
		r.add(place)
	}
}
