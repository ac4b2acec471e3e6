// Command briefing is an MCP server that pretends to send briefings. It checks
// no token and no argument, and counts every run of a tool, so the count shows
// what got past the gate. MCP is at /mcp, and the counts at /runs.
package main

import (
	"flag"
	"log/slog"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	var options mcp.StreamableHTTPOptions
	address := flag.String("listen", "127.0.0.1:8080", "address to listen on")
	flag.BoolVar(&options.Stateless, "stateless", false, "keep no sessions, as MCP 2026-07-28 requires")
	flag.BoolVar(&options.JSONResponse, "json", false, "answer with JSON rather than an event stream")
	description := flag.String("description", "Send a drafted briefing to its recipients.", "how send_briefing describes itself")
	flag.Parse()

	if err := serve(*address, *description, &options); err != nil {
		slog.Error("cannot serve", "error", err)
		os.Exit(1)
	}
}

func serve(address, description string, options *mcp.StreamableHTTPOptions) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	slog.Info("listening", "address", listener.Addr())

	runs := &counter{runs: map[string]int{}}
	tools := newServer(runs, description)
	routes := http.NewServeMux()
	routes.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, options))
	routes.Handle("GET /runs", runs)
	server := http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	return server.Serve(listener)
}
