// Package mcp is the Model Context Protocol, over HTTP.
package mcp

// The methods that run a tool, and that list them.
const (
	MethodCall = "tools/call"
	MethodList = "tools/list"
)

// Name is the protocol's name in a wire.Client.
const Name = "mcp"

// Protocol implements wire.Protocol.
type Protocol struct{}

// Name implements wire.RequestProtocol.
func (Protocol) Name() string { return Name }
