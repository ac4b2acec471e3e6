package protocol

import (
	"slices"
	"strings"
)

// bulkMethods return embeddings or images.
var bulkMethods = []string{"embeddings", "embed", "embedcontent", "batchembedcontents", "generations", "edits", "variations"}

// PathStreams reports whether a path by itself asks for a stream.
func PathStreams(path string) bool {
	name := pathMethod(path)
	return strings.HasPrefix(name, "stream") || strings.HasPrefix(name, "serverstream") ||
		strings.HasSuffix(name, "-stream") || strings.HasSuffix(name, "_stream")
}

// PathReturnsBulk reports whether a path asks for embeddings or images, which can be very large.
func PathReturnsBulk(path string) bool { return slices.Contains(bulkMethods, pathMethod(path)) }

// pathMethod is a path's last segment or, where that has a colon, what follows it.
func pathMethod(path string) string {
	path = strings.TrimRight(path, "/")
	return strings.ToLower(path[strings.LastIndexAny(path, "/:")+1:])
}
