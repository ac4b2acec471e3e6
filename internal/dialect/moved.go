package dialect

import (
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
)

// These names have moved to package tool. They go with this package.
type (
	// Tool is [tool.Tool].
	Tool = tool.Tool
	// Event is [stream.Event].
	Event = stream.Event
	// Aliases is [wire.Aliases].
	Aliases = wire.Aliases
	// Call is [tool.Call].
	Call = tool.Call
)

// Limits, and prefixes.
const (
	MaxTools          = tool.MaxTools
	MaxCalls          = tool.MaxCalls
	MaxArgumentValues = tool.MaxArgumentValues
	maxRequests       = 250_000 // the largest batch has 100,000, each in a wrapper
	DoneMarker        = stream.DoneMarker
	ExceptionEvent    = stream.ExceptionEvent
	PassUnread        = httpbody.PassUnread
	maxWrappers       = 8
	BuiltinPrefix     = tool.BuiltinPrefix
	MCPPrefix         = tool.MCPPrefix
	StoredPrefix      = tool.StoredPrefix
)

// Functions.
var (
	Faultf      = tool.Errorf
	Unreadable  = tool.Unreadable
	VendorRuns  = tool.VendorRuns
	MayHoldCall = stream.MayHoldCall
	builtinName = tool.BuiltinName
	snakeCase   = tool.SnakeCase
)
