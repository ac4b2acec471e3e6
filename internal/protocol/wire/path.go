package wire

import (
	"slices"
	"strings"
)

// LastSegment is what follows the last slash of a path.
func LastSegment(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }

// pathMethod is a path's last segment or, in Google's APIs, what follows its colon.
func pathMethod(path string) string {
	path = strings.TrimRight(path, "/")
	return strings.ToLower(path[strings.LastIndexAny(path, "/:")+1:])
}

// PathStreams reports whether a path by itself asks for a stream, as Gemini's and Bedrock's do.
func PathStreams(path string) bool {
	method := pathMethod(path)
	return strings.HasPrefix(method, "stream") || strings.HasPrefix(method, "serverstream") ||
		strings.HasSuffix(method, "-stream") || strings.HasSuffix(method, "_stream")
}

// PathReturnsBulk reports whether a path asks for embeddings or images, which can be very large.
func (g *Grammar) PathReturnsBulk(path string) bool {
	return slices.Contains(g.bulkMethods, pathMethod(path))
}

// PathDownloads reports whether a path asks for the content of a file.
func PathDownloads(path string) bool {
	method := pathMethod(path)
	return method == "content" || method == "download"
}
