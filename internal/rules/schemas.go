package rules

import (
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/schema"
)

// A toolSchema is a schema for the tools that a pattern names.
type toolSchema struct {
	pattern packfile.At[string]
	schema  *schema.Schema // nil if it does not compile
}

// A schemaSet is the entries under one "schemas" key.
type schemaSet struct {
	all    []*toolSchema
	byTool toolTable[*toolSchema]
}

// argumentSchemas are written in tool-validation, and applied by argument-validation.
type argumentSchemas struct {
	schemaSet
	block  source // of tool-validation
	isUsed bool   // by argument-validation or the semantic validator
}

func (l *Loader) schemaSet(written packfile.Map[packfile.Node]) schemaSet {
	var set schemaSet
	for _, entry := range written {
		compiled := &toolSchema{pattern: entry.Key, schema: l.schema(entry.Key.Value, &entry.Value)}
		set.all = append(set.all, compiled)
		set.byTool.add(l.calledPattern(entry.Key), compiled)
	}
	return set
}

func (l *Loader) schema(toolName string, written *packfile.Node) *schema.Schema {
	compiled, faults := schema.Compile(written.JSON(), l.File.JSONBeside)
	for _, fault := range faults {
		l.File.Errorf(written.Locate(fault.Pointer), "the schema of %q: %s", toolName, fault.Message)
	}
	if compiled == nil {
		return nil
	}
	for _, warning := range compiled.Warnings() {
		l.File.Warnf(written.Locate(warning.Pointer), "the schema of %q: %s", toolName, warning.Message)
	}
	return compiled
}
