package decision

import (
	"io"
	"maps"
	"net/http"
)

// A Reply is the HTTP response to send in place of the upstream's, in the
// caller's own protocol. MCP's may have the status 200.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Write sends the reply.
func (r *Reply) Write(w http.ResponseWriter) error {
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(r.Status)
	_, err := io.WriteString(w, r.Body)
	return err
}
