package main

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A counter knows how often each tool has run.
type counter struct {
	mu   sync.Mutex
	runs map[string]int
}

// add registers a tool. A run counts from its start, so one that hangs shows too.
func (c *counter) add(server *mcp.Server, tool *mcp.Tool, handler mcp.ToolHandler) {
	c.runs[tool.Name] = 0
	// Unlike mcp.AddTool, the method checks neither arguments nor results.
	server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		c.mu.Lock()
		c.runs[tool.Name]++
		c.mu.Unlock()
		return handler(ctx, request)
	})
}

func (c *counter) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(c.runs) // It fails only if the client has gone.
}
