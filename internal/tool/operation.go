package tool

// An Operation is what a span says of one message, beside the decision on it.
// It is only made while traces are on. Its JSON is the part that the span of
// the response needs, and goes into a ticket.
type Operation struct {
	// Parent and State are the W3C trace context in an MCP message's params._meta.
	Parent string `json:"parent,omitempty"`
	State  string `json:"state,omitempty"`
	// HTTPState is the tracestate of the request that brought the message.
	HTTPState string `json:"http_state,omitempty"`

	ID      string `json:"id,omitempty"` // JSON-RPC's, as text
	Session string `json:"session,omitempty"`

	Method    string `json:"-"` // empty outside MCP
	Tool      string `json:"-"`
	Prompt    string `json:"-"`
	Resource  string `json:"-"` // its URI
	Version   string `json:"-"` // of MCP
	IsPiped   bool   `json:"-"` // it came over stdio
	ErrorCode string `json:"-"` // of the JSON-RPC error with which it was refused
	ToolError bool   `json:"-"` // it was refused with a tool's error
}
