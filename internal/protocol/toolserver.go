package protocol

import (
	"net/http"

	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/tool"
)

// ErrHeaderMismatch is the cause of a denial for a header that contradicts the body.
var ErrHeaderMismatch = wire.ErrHeaderMismatch

// ListingOptions say how the rules read a tool server's listings of one kind.
type ListingOptions = wire.ListingOptions

// The types of a tool server's sign-in.
type (
	// A Resource is a tool server as its OAuth clients address it.
	Resource = mcp.Resource
	// A Challenge asks a client to sign in, or to get more scopes.
	Challenge = mcp.Challenge
)

// ResourcePath returns the path of the resource whose OAuth metadata is at
// path, and reports whether any is.
func ResourcePath(path string) (string, bool) { return mcp.ResourcePath(path) }

// SessionKey returns what names an HTTP+SSE session in the URL of a request, or "".
func SessionKey(uri string) string { return mcp.SessionKey(uri) }

// Operations describes a request's messages to a tool server, for their spans.
func Operations(request *Request, header http.Header, refusal string) []tool.Operation {
	return mcp.Operations(request, header, refusal)
}

// ToolServer is the API of a [Client] that speaks to one.
const ToolServer = mcp.Name

// ResultOnStream says why the result of a call on HTTP+SSE cannot be judged.
const ResultOnStream = mcp.ResultOnStream
