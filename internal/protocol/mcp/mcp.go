// Package mcp is the Model Context Protocol, over HTTP.
package mcp

// The methods that run a tool, and that list them.
const (
	MethodCall = "tools/call"
	MethodList = "tools/list"
)

// Protocol implements wire.Protocol.
type Protocol struct{}
