package wire

import (
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
)

// A ResponseProtocol reads responses, and ends those that are refused.
type ResponseProtocol interface {
	// NewStream returns the protocol's share in one response. An unstreamed
	// response is a stream of one event.
	NewStream(setup StreamSetup) Stream
}

// A StreamSetup is what the protocols are given for one response.
type StreamSetup struct {
	Client *Client
	// Assembler collects the calls that the readers of all protocols find.
	Assembler *Assembler
	// Messages is nil if no rule reads a tool server's messages.
	Messages *MessageOptions
}

// A Stream is one protocol's share in a response. Any field may be nil. Most
// vendors need only Calls and Format.
type Stream struct {
	// These get every event, whichever protocol the client seems to speak.
	Envelope Envelope
	Check    func(stream.Event) error // refuses a frame that the protocol's clients misread
	Messages MessageReader
	Calls    CallReader
	Text     *TextShape
	// BeforeError returns what must come ahead of the error for a blocked call,
	// so that clients take it for final. It returns nil in another protocol's stream.
	BeforeError func() []stream.Event

	// These count only in the client's own protocol.

	// Format is assumed until an event shows one.
	Format Format
	// Unanswered is set where each request gets an answer of its own. It
	// returns the indexes of the client's requests that have had none.
	Unanswered func() []int
}

// A CallReader finds a model's calls, and gives them to the [Assembler].
type CallReader interface {
	// Read reads an event, or an answer that is nested in one.
	Read(answer *Answer)
	// End proposes the calls that were never closed, since clients use them as they are.
	End()
}

// A MessageReader finds a tool server's results and listings.
type MessageReader interface {
	// Read returns an event's parts. Beside an error, it returns those that came before it.
	Read(event stream.Event, framing stream.Framing, workspace *httpbody.Workspace) ([]Part, error)
	// OwnsEvent reports whether the last event is the tool server's alone, and so holds no model's call.
	OwnsEvent() bool
	// Apply returns the last event's data with edits made, and reports whether it has changed.
	Apply(edits []tool.Edit) (string, bool)
	// End returns the parts that the end of the body brings.
	End(framing stream.Framing) []Part
}

// An Envelope is a platform's wrapping around the events of any vendor's model.
type Envelope interface {
	// Framing is the framing of the streams that have this envelope.
	Framing() stream.Framing
	// Unwrap returns the model's own event.
	Unwrap(event stream.Event) (stream.Event, error)
	// Wrap wraps an event as the stream's events were wrapped.
	Wrap(event stream.Event) stream.Event
	// ErrorEvents end the stream so that the platform's SDK raises an error.
	ErrorEvents(denial *Denial) []stream.Event
}

// A Format is a shape in which a model answers. It writes what toolgate adds to
// a response. Formats are compared with ==.
type Format interface {
	// StreamsIn reports whether a body in this framing is one turn, event by event.
	// Other bare JSON is a whole answer or a file of them.
	StreamsIn(framing stream.Framing) bool
	// NewTurn begins to follow a stream.
	NewTurn() Turn
	// Explain returns an unstreamed answer without the calls that the client
	// would run, with text as the assistant's last words, and with a normal stop
	// reason. It reports false if the answer has another shape.
	Explain(answer Value, text string) (string, bool)
	// ErrorEvents end a stream so that the vendor's SDK raises an error.
	ErrorEvents(denial *Denial) []stream.Event
	// KeepAlive returns SSE that the vendor's SDKs ignore, or "" if there is none.
	KeepAlive() string
}

// KeepAliveComment is an SSE comment. No blank line follows it, since some
// clients take that for an event with no data.
const KeepAliveComment = ": keep-alive\n"
