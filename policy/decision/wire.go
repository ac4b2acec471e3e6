package decision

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
	// ReadsResponse says that the response must be judged too, and so had
	// better not be compressed.
	ReadsResponse bool
}

// An RPCRequest is a JSON-RPC message with an id.
type RPCRequest struct {
	ID     string // as JSON
	Method string
}
