package harness

import (
	"path/filepath"
	"testing"
)

// Filesystem returns the command line of MCP's reference server for the files in a folder.
func Filesystem(t testing.TB, folder string) []string {
	t.Helper()
	script := filepath.Join(nodeModules(t), "@modelcontextprotocol", "server-filesystem", "dist", "index.js")
	return []string{Program(t, "node"), script, folder}
}
