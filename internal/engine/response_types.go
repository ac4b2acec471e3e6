package engine

import (
	"net/http"

	"toolgate.example/toolgate/internal/httpbody"
)

// A Head is the start of a response.
type Head struct {
	Status  int
	Header  http.Header // with canonical keys
	HasBody bool
	// Unreached says that the proxy made this response itself, and knows that
	// the upstream never got the request.
	Unreached bool
	// BrokenOff says that the status may be the proxy's word for a timeout or a
	// reset, and so proves nothing about the handler.
	BrokenOff bool
	// Hidden, if set, says why the proxy cannot show the body, and what to change.
	Hidden string
}

// A Reading is what a front end must do with a response's body.
type Reading int

// The readings.
const (
	// Refuse: send the Release in place of the whole response.
	Refuse Reading = iota
	// Pass: the body needs no look.
	Pass
	// ReadWhole: feed the body, and hold the headers back until the last
	// Feed, which releases all of it and may change them.
	ReadWhole
	// ReadStream: let the headers go, without content-length. Feed each chunk,
	// and send on only what is released.
	ReadStream
)

// A Release is what may go to the client now.
type Release struct {
	Body []byte // valid until the next Feed
	// Status, if set, replaces the upstream's.
	Status int
	// Header is set over the upstream's, and a nil value removes one. The
	// front end sees to content-length.
	Header http.Header
}

func (h *Head) succeeded() bool { return h.Status/100 == 2 }

func (h *Head) isCompressed() bool { return httpbody.Encoding(h.Header["Content-Encoding"]) != "" }
