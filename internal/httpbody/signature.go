package httpbody

import (
	"net/http"
	"slices"
	"strings"
)

// digestHeaders hold a digest of the body, by which a server would notice an edit.
var digestHeaders = []string{"Content-Digest", "Repr-Digest", "Digest", "Content-Md5", "X-Content-Sha256"}

// IsSigned reports whether a signature or a digest covers a request's body.
func IsSigned(header http.Header, query string) bool {
	if slices.ContainsFunc(digestHeaders, func(name string) bool { return len(header[name]) > 0 }) {
		return true
	}
	// AWS, Alibaba, Tencent and Volcengine all name their schemes after the hash: AWS4-HMAC-SHA256.
	scheme, _, _ := strings.Cut(strings.ToUpper(header.Get("Authorization")), " ")
	hasSignature := strings.Contains(scheme, "-SHA256") || strings.Contains(query, "X-Amz-Signature=")
	return hasSignature && header.Get("X-Amz-Content-Sha256") != "UNSIGNED-PAYLOAD"
}
