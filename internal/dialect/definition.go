package dialect

// A Definition is what an entry says about one of the caller's own functions.
// No check reads it: it is for writing packs.
type Definition struct {
	Name, Description string
	// The schemas, and MCP's hints. Each may be absent.
	Input, Output, Annotations value
}

// Definitions reads a [Tool.Entry], which may define several functions. A
// vendor's tool can have a name too, so only names that were offered count.
func Definitions(entry string) ([]Definition, error) {
	var c cursor
	found := c.definitions(nil, value{Raw: entry})
	return found, c.fault
}

func (c *cursor) definitions(found []Definition, entry value) []Definition {
	entry = entry.Indexed()
	if name := c.get(entry, "name").Text(); c.get(entry, "type").Text() == "namespace" {
		for _, member := range c.get(entry, "tools").Objects() {
			found = c.definitions(found, member)
		}
	} else if name != "" {
		found = append(found, c.definition(entry))
	}
	for _, inner := range [...]value{
		c.get(entry, "function"), c.get(entry, "custom"), c.twin(entry, "toolSpec", "tool_spec"),
		c.twin(entry, "functionDeclarations", "function_declarations"),
	} {
		for _, function := range inner.Objects() {
			found = append(found, c.definition(function))
		}
	}
	return found
}

func (c *cursor) definition(function value) Definition {
	d := Definition{
		Name: c.get(function, "name").Text(), Description: c.get(function, "description").Text(),
		Output: c.get(function, "outputSchema"), Annotations: c.get(function, "annotations"),
	}
	for _, key := range [...]string{"parameters", "parametersJsonSchema", "parameters_json_schema", "input_schema", "inputSchema"} {
		if schema := c.get(function, key); schema.Present() {
			d.Input = schema
		}
	}
	if bedrock := c.get(d.Input, "json"); bedrock.Present() {
		d.Input = bedrock
	}
	return d
}
