package redact

import "strings"

const base64Letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/\r\n"

// isWord reports whether a text has no white space, as ids and signatures have none.
func isWord(text string) bool { return !strings.ContainsAny(text, " \t\r\n") }

// isBase64 accepts either alphabet, and lines.
func isBase64(text string) bool {
	return strings.TrimLeft(strings.TrimRight(text, "=\r\n"), base64Letters+"-_") == ""
}

// isStandardBase64 accepts only the alphabet that MCP has.
func isStandardBase64(text string) bool {
	return strings.TrimLeft(strings.TrimRight(text, "=\r\n"), base64Letters) == ""
}

// isAddress reports whether a text is one URL, or a file in base64 in a data URL.
func isAddress(text string) bool {
	if strings.HasPrefix(text, "data:") {
		mediaType, content, _ := strings.Cut(text, ",")
		return strings.HasSuffix(mediaType, ";base64") && isBase64(content)
	}
	scheme, _, _ := strings.Cut(text, "://")
	return (scheme == "https" || scheme == "http" || scheme == "gs" || scheme == "s3") && isWord(text)
}
