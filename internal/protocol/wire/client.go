package wire

// A Client is what toolgate must know of a request in order to read its
// response, and to answer in its protocol. Its JSON is part of a ticket.
type Client struct {
	// API is the name of the protocol that the caller seems to speak.
	API string `json:"api,omitempty"`
	// StatusOnly says that a 2xx would be taken for success, whatever its body.
	StatusOnly bool `json:"-"`

	// Of a request to a model.
	Offers  bool    `json:"offers,omitempty"`  // it offers tools
	Streams bool    `json:"streams,omitempty"` // it asks for a stream
	Aliases Aliases `json:"aliases,omitempty"`
	// OtherNames are those of each offered "builtin:" tool. A call does not repeat them.
	OtherNames map[string][]string `json:"other_names,omitempty"`

	// Of JSON-RPC.
	Requests    []RPCRequest `json:"asked,omitempty"`
	Batch       bool         `json:"batch,omitempty"`       // they came as an array
	Sessionless bool         `json:"sessionless,omitempty"` // a GET that may open an HTTP+SSE transport
}

// Aliases give, for a name in a call, the names that offered it.
type Aliases map[string][]string

// Of returns the names under which a call is judged.
func (a Aliases) Of(name string) []string {
	if offered := a[name]; offered != nil {
		return offered
	}
	return []string{name}
}

// An RPCRequest is a JSON-RPC message from the client.
type RPCRequest struct {
	ID     string `json:"id"` // as JSON; empty in a notification
	Method string `json:"method"`
	Tool   string `json:"tool,omitempty"` // if it is a call
}

// CalledTool is the tool of the first call among the requests, or "".
func (c *Client) CalledTool() string {
	for _, request := range c.Requests {
		if request.Tool != "" {
			return request.Tool
		}
	}
	return ""
}

// Awaiting returns the requests that wait for an answer, which notifications do not.
func (c *Client) Awaiting() []RPCRequest {
	var awaiting []RPCRequest
	for _, request := range c.Requests {
		if request.ID != "" {
			awaiting = append(awaiting, request)
		}
	}
	return awaiting
}
