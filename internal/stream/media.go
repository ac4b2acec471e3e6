package stream

import (
	"net/http"
	"strings"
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

// MediaOf reads a content type. It is as lenient as the most lenient client.
func MediaOf(header http.Header) Media {
	label := strings.ToLower(strings.Join(header["Content-Type"], ","))
	name, _, _ := strings.Cut(label, ";")
	name = strings.TrimSpace(name)
	family, _, _ := strings.Cut(name, "/")
	switch {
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
