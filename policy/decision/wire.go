package decision

import "time"

// An API is a protocol that callers speak.
type API string

// The APIs. A caller that is none of the others is answered as OpenAI's are.
const (
	OpenAI    API = "openai"
	Anthropic API = "anthropic"
	Gemini    API = "gemini"
	Bedrock   API = "bedrock"
	Cohere    API = "cohere"
	Ollama    API = "ollama"
	MCP       API = "mcp"
)

// Wire is what a front end needs to answer in the caller's protocol.
type Wire struct {
	API    API
	Status int // replaces the code's own, if set

	// Requests are the JSON-RPC requests that wait for an answer in this
	// exchange, and Batch says that they came as an array.
	Requests []RPCRequest
	Batch    bool
	// StatusOnly says that a 2xx would be taken for success whatever its body:
	// on forward-auth, and on MCP's HTTP+SSE transport.
	StatusOnly bool
	// TokenHeader, if set, must not reach the upstream.
	TokenHeader string
	// BadToken says that a token came and was refused, so the client needs another.
	BadToken bool
	// ReadsResponse says that the response must be judged too, and so had
	// better not be compressed.
	ReadsResponse bool
	// RunsOnce says that the proxy must not retry the request.
	RunsOnce bool
	// RetryAfter, if set, is when a refused call may pass.
	RetryAfter time.Duration
	// Report, if set, tells a probe of `toolgate doctor` what the check saw.
	Report string
	// Stored is what a replay answers with, unless the result was not kept.
	Stored *Stored
}

// Stored is a handler's answer as the ledger keeps it.
type Stored struct {
	Status      int    `json:"status,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	Body        []byte `json:"body"`
	IsMCP       bool   `json:"mcp,omitempty"` // Body is the result member of a JSON-RPC answer
}

// An RPCRequest is a JSON-RPC message with an id.
type RPCRequest struct {
	ID     string // as JSON
	Method string
}
