package wire

import (
	"net/http"

	"toolgate.example/toolgate/policy/decision"
)

// A RequestProtocol reads requests, and writes denials.
type RequestProtocol interface {
	// Name is the protocol's name in a [Client].
	Name() string
	// Recognizes reports whether a caller seems to speak the protocol. That
	// chooses the shape of a denial, and never what is read. The path has no
	// final slash.
	Recognizes(path string, header http.Header) bool
	// Vocabulary says what the protocol adds to the structures that vendors
	// share, such as a list of tools. It is asked for once.
	Vocabulary() Vocabulary
	// ReadRequest reads the protocol's own fields in an object that could be a
	// request: a body, or a request that is wrapped in one. at is its JSON pointer.
	ReadRequest(r *RequestReader, body Value, at string)
	// Deny writes the body of a reply, which already has the status and the
	// headers that all protocols share. It may change those.
	Deny(denial *Denial, reply *decision.Reply)
}

// A Replayer is a protocol in which a stored result needs an envelope.
type Replayer interface {
	// Replay rewrites the plain HTTP answer to a repeated call.
	Replay(denial *Denial, reply *decision.Reply)
}

// ResultNotKept stands in for the result of a repeated call, where none was stored.
func ResultNotKept(denial *Denial) string {
	return "This call ran before and its action did happen, so toolgate did not run it again; do not repeat it. " +
		"Its result was not stored: it was over 1 MiB or not text, or a person confirmed the action without one. Decision " + denial.ID + "."
}
