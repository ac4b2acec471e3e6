package tool

// An UntrustedRead is something untrusted that went to a caller outside a
// conversation: on MCP, or by a direct call. Its JSON is a stored format.
type UntrustedRead struct {
	Tool string `json:"tool,omitempty"` // whose result it was
	Kind Kind   `json:"kind,omitempty"` // of an item; empty for a result
}

// String names what was read, for a finding.
func (r UntrustedRead) String() string {
	switch {
	case r.Kind != "":
		return "a " + string(r.Kind)
	case r.Tool != "":
		return "a result of " + Quoted(r.Tool)
	default:
		return "a tool's result"
	}
}
