package wire

// A Definition is what an entry says about one of the caller's own functions.
// No check reads it: it is for recording traffic, and for writing packs.
type Definition struct {
	Name        string // as it is offered
	Description string
	// The schemas, and MCP's hints. Each may be absent.
	Input, Output, Annotations Value
}

// schemaKeys are where most vendors keep the schema of a function's arguments.
var schemaKeys = [...]string{"parameters", "input_schema", "inputSchema"}

// Definitions reads the Entry of a tool, which may define several functions.
// It reads it as it would in a request, so the names are the same.
func (g *Grammar) Definitions(entry string) ([]Definition, error) {
	r := g.NewReader()
	r.ToolEntry(Value{Raw: entry}, PlaceAt(""))
	var definitions []Definition
	for i := range r.Found.Tools {
		offered := &r.Found.Tools[i]
		if offered.Name != "" && offered.Definition != "" {
			definitions = append(definitions, r.definition(offered.Name, Value{Raw: offered.Definition}))
		}
	}
	return definitions, r.Err()
}

func (r *RequestReader) definition(name string, function Value) Definition {
	function = function.Indexed()
	definition := Definition{
		Name:        name,
		Description: r.Get(function, "description").Text(),
		Output:      r.Get(function, "outputSchema"),
		Annotations: r.Get(function, "annotations"),
	}
	for _, key := range schemaKeys {
		if schema := r.Get(function, key); schema.Present() {
			definition.Input = schema
		}
	}
	for _, path := range r.grammar.schemaPaths {
		if schema := r.Dig(function, path...); schema.Present() {
			definition.Input = schema
		}
	}
	return definition
}
