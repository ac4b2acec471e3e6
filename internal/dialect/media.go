package dialect

import (
	"net/http"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// A Media is what a response's content type says that it is.
type Media int

// The kinds of response.
const (
	MediaOther  Media = iota // no label, or one that says little
	MediaJSON                // one value
	MediaLines               // JSON values, one after another
	MediaSSE                 // server-sent events
	MediaAWS                 // Bedrock's event stream
	MediaBinary              // sound, a picture or a film
)

// MediaOf is as lenient as the most lenient client.
func MediaOf(header http.Header) Media {
	label := strings.ToLower(strings.Join(header["Content-Type"], ","))
	name := mediaType(label)
	switch family, _, _ := strings.Cut(name, "/"); {
	case strings.Contains(label, "text/event-stream"):
		return MediaSSE
	case strings.Contains(name, "amazon.eventstream"):
		return MediaAWS
	case strings.Contains(name, "ndjson") || strings.Contains(name, "jsonl") || strings.Contains(name, "stream+json"):
		return MediaLines
	case strings.Contains(label, "json"):
		return MediaJSON
	case family == "audio" || family == "image" || family == "video":
		return MediaBinary
	default:
		return MediaOther
	}
}

// method is a path's last segment or, in Google's APIs, what follows its colon.
func method(path string) string {
	path = strings.TrimRight(path, "/")
	return strings.ToLower(path[strings.LastIndexAny(path, "/:")+1:])
}

// PathStreams reports whether a path asks for a stream, as Gemini's and Bedrock's do.
func PathStreams(path string) bool {
	name := method(path)
	return strings.HasPrefix(name, "stream") || strings.HasPrefix(name, "serverstream") ||
		strings.HasSuffix(name, "-stream") || strings.HasSuffix(name, "_stream")
}

var bulkMethods = []string{"embeddings", "embed", "embedcontent", "batchembedcontents", "generations", "edits", "variations"}

// PathReturnsBulk reports whether a path asks for embeddings or images, which can be very large.
func PathReturnsBulk(path string) bool {
	return slices.Contains(bulkMethods, method(path))
}

// No format has a call, a piece of one or an MCP message without one of these
// words, unless an escape or a wide encoding hides it.
var callWords = []string{"_call", "-call", "functioncall", "tool_use", "tooluse", "invocationinput", "delta", "jsonrpc", `\u`, "\x00"}

// MayHoldCall reports whether any client, however lenient, could find something to judge in text.
func MayHoldCall(text string) bool {
	text = strictjson.Fold(text)
	return slices.ContainsFunc(callWords, func(word string) bool { return strings.Contains(text, word) })
}

// Unreadable is the fault of a response that cannot be judged.
func Unreadable(cause string) *Fault {
	return Faultf(decision.UnreadableResponse, "the response cannot be judged, so it is withheld: %s", cause)
}
