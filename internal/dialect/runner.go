package dialect

import "strings"

// clientRun are the vendors' tools that the caller executes.
var clientRun = map[string]bool{
	"apply_patch": true, "bash": true, "browser_toolset": true, "computer": true, "computer_toolset": true,
	"computer_use": true, "local_shell": true, "memory": true, "shell": true, "text_editor": true, "tool_search": true,
}

// VendorRuns reports whether a tool's calls never leave the vendor, so that it
// can be stopped only at the offer.
func VendorRuns(name string) bool {
	kind, isBuiltin := strings.CutPrefix(name, BuiltinPrefix)
	return isBuiltin && !clientRun[kind] || strings.HasPrefix(name, MCPPrefix) || strings.HasPrefix(name, StoredPrefix)
}
