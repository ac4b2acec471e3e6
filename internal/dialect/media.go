package dialect

import (
	"slices"
	"strings"
)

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
