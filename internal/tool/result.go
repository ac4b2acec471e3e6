package tool

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// A Status is the way in which a call ended.
type Status int

// The statuses.
const (
	Succeeded  Status = iota
	Failed            // the tool's own error, or one of the protocol's
	NotRun            // the answer proves that the handler did not act
	NeedsInput        // the client is to repeat the call with more input
	Deferred          // a task: the result is to be fetched later
)

// A Result is a handler's answer.
type Result struct {
	Status Status
	// Value is what a schema applies to. Where there is none, Broken says why.
	Value  strictjson.Tree
	Broken string

	// Texts are an answer's texts: MCP's text blocks and embedded resources, or a route's body.
	Texts []string
	// IsStructured says that Value is MCP's structuredContent, which the Texts stand beside.
	IsStructured bool
	// HasMedia says that the answer has content that is no text, such as an image.
	HasMedia bool
}

// ParseResult reads an answer that is plain JSON. An empty one is null.
func ParseResult(text string) Result {
	text = strings.TrimPrefix(text, "\ufeff")
	if strings.TrimSpace(text) == "" {
		return Result{}
	}
	root, err := strictjson.ParseString(text)
	if err != nil {
		return Result{Value: text, Broken: "is not JSON"}
	}
	budget := MaxArgumentValues
	tree, err := root.Decode(&budget)
	if err != nil {
		return Result{Value: text, Broken: "repeats a key, or is over a limit"}
	}
	return Result{Value: tree}
}

// A StoredResult is a handler's answer as the ledger keeps it, for repeats of
// the call. Its JSON is a stored format.
type StoredResult struct {
	Status      int    `json:"status,omitempty"`
	ContentType string `json:"content_type,omitempty"`
	Body        []byte `json:"body"`
	IsRPC       bool   `json:"mcp,omitempty"` // Body is the result member of a JSON-RPC answer
}
