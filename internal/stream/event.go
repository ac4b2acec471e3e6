package stream

// An Event is one message of a response.
type Event struct {
	Name string // SSE's event field, or the :event-type of AWS's framing
	Data string // JSON, or a marker such as [DONE]
	// Irregular says that clients disagree on its framing, so some would skip it.
	Irregular bool
	// Unended says that the stream stopped before its blank line, so most clients drop it.
	Unended bool
	// LostSpace says that no space follows its "data:", as one did earlier in the stream.
	LostSpace bool
	// MidLineData is the whole frame, if "data: " stands in the middle of one
	// of its lines, before what may be a call. Some clients read on from there.
	MidLineData string
}

// DoneMarker is the data of the last event in many streams of SSE.
const DoneMarker = "[DONE]"

// ExceptionEvent is the name of an AWS frame that holds an error.
const ExceptionEvent = "exception"

// A Framing is the way in which a body is cut into events.
type Framing int

// The framings.
const (
	JSON      Framing = iota // one value, or one after another; also a body that has not begun
	JSONArray                // an array of values
	SSE                      // server-sent events
	AWS                      // AWS's binary event stream
	Opaque                   // a file, which holds no events
)

// IsEvents reports whether the body is anything but plain JSON.
func (f Framing) IsEvents() bool { return f != JSON && f != JSONArray }
