package openai

import (
	"slices"
	"strings"
)

const (
	// mcpNamespace starts the name of a namespace that stands for an MCP server.
	mcpNamespace = "mcp__"
	separator    = "__"
)

// InNamespace names a function that is offered or called in a namespace, which
// may be empty. It also returns the other names that lists which restrict match.
//
// An MCP server's tool has the name that agents without namespaces give it, so
// that one pack serves them all: mcp__files__write_file. Any other keeps its own.
func InNamespace(namespace, bare string) (name string, otherNames []string) {
	if namespace == "" || bare == "" {
		return bare, nil
	}
	// Codex has put the separator at the end of the namespace, at the start of
	// the name, and in neither. It always shows people exactly two underscores.
	trimmed := strings.TrimLeft(bare, "_")
	joined := strings.TrimRight(namespace, "_") + separator + trimmed
	isMCP := strings.HasPrefix(namespace, mcpNamespace)
	// The API repeats the name of a deferred function as its call's namespace.
	isEcho := namespace == bare

	switch {
	case isEcho && isMCP:
		return bare, []string{joined}
	case isEcho:
		return bare, nil
	case !isMCP:
		return bare, []string{joined, namespace + "." + bare}
	case trimmed == bare:
		return joined, []string{bare}
	}
	otherNames = []string{bare, trimmed, namespace + bare}
	return joined, slices.DeleteFunc(otherNames, func(other string) bool { return other == joined || other == "" })
}
