package protocol

import (
	"bytes"
	"cmp"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/reply"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// ResponseOptions say what to look for in a response.
type ResponseOptions struct {
	Proposals bool // a model's calls
	Explain   bool // a blocked one is to end the turn with the reason as text
	// Messages, if set, asks for a tool server's results and listings.
	Messages *MessageOptions
	// Limit bounds the arguments that are kept, in bytes.
	Limit int
}

// MessageOptions say which of a tool server's messages the rules read.
type MessageOptions = wire.MessageOptions

// An Action is what becomes of an event, if the rules pass its parts.
type Action int

// The actions.
const (
	Release     Action = iota // it leaves, behind all that is held
	Hold                      // it waits, since a call is not complete
	PassAhead                 // it leaves at once, and what is held stays held
	Withhold                  // it is dropped with all that is held, and the stream goes on
	ReleaseOnly               // what is held is dropped, it leaves, and the stream goes on
	Fail                      // it is the upstream's error: what is held is dropped, and it ends the stream
)

// A Step is what one event brings.
type Step struct {
	Parts  []Part
	Action Action
}

// A Response reads the events of one response.
type Response struct {
	client    *Client
	options   ResponseOptions
	messages  *mcp.Stream // nil if they are not read
	proposals dialect.Proposals
	wrapping  dialect.Wrapping
	hasChunks bool
	turn      reply.Turn
	unsent    []stream.Event
}

// NewResponse reads the response to a client's request.
func NewResponse(client *Client, options ResponseOptions) *Response {
	r := &Response{client: client, options: options}
	r.proposals = dialect.Proposals{Aliases: client.Aliases, Limit: options.Limit}
	if options.Messages != nil {
		r.messages = mcp.NewStream(client, *options.Messages)
	}
	return r
}

// Read reads the next event. Beside an error, the Step has the parts that came before it.
func (r *Response) Read(event stream.Event, framing stream.Framing, workspace *httpbody.Workspace) (Step, error) {
	var step Step
	var err error
	if framing == stream.AWS {
		name := event.Name
		event, err = r.wrapping.Unwrap(event)
		r.hasChunks = r.hasChunks || name == "chunk"
		event.Name = cmp.Or(event.Name, name)
		event.Irregular = name == "" || (r.hasChunks && name != "chunk")
	}
	if dialect.MayHoldCohereCall(event.MidLineData) {
		err = tool.Unreadable("an event has data in the middle of a line")
	}
	if err == nil && r.messages != nil {
		step.Parts, err = r.messages.Read(event, framing, workspace)
	}
	if err != nil || !r.options.Proposals {
		return step, err
	}
	if r.proposals.Holding() && framing.IsEvents() && dialect.IsBareError(event) {
		step.Action = Fail
		return step, nil
	}
	if r.options.Explain && event.Data != "" {
		r.unsent = append(r.unsent, event)
	}
	calls, err := r.proposals.Read(event)
	if err := cmp.Or(err, r.proposals.Skipped(event)); err != nil {
		return step, err
	}
	step.Parts = appendProposal(step.Parts, calls)
	if r.proposals.Holding() {
		step.Action = Hold
	}
	return step, nil
}

// End is [Response.Read] for the end of the body.
func (r *Response) End(framing stream.Framing) (Step, error) {
	calls, err := r.proposals.End()
	if err != nil {
		return Step{}, err
	}
	step := Step{Parts: appendProposal(nil, calls)}
	if r.messages != nil {
		step.Parts = append(step.Parts, r.messages.End(framing)...)
	}
	return step, nil
}

func appendProposal(parts []Part, calls []tool.Call) []Part {
	if len(calls) == 0 {
		return parts
	}
	return append(parts, Part{Stage: decision.StageProposal, Message: tool.Message{Calls: calls}})
}

// Apply returns the data of the last event with edits made, and reports whether it has changed.
func (r *Response) Apply(edits []tool.Edit) (string, bool) {
	if r.messages == nil {
		return "", false
	}
	return r.messages.Apply(edits)
}

// Released says that all the events so far have left for the client.
func (r *Response) Released() {
	for _, event := range r.unsent {
		r.turn.Sent(r.proposals.Format, event)
	}
	clear(r.unsent)
	r.unsent = r.unsent[:0]
}

// ArgumentBytes counts the bytes of arguments that have arrived, and are kept.
func (r *Response) ArgumentBytes() int { return r.proposals.Kept() }

// KeepAlive returns bytes that may go to the client between two events, and
// that its SDK ignores. It returns nil if the protocol has none.
func (r *Response) KeepAlive(stream.Framing) []byte { return nil }

// Stop returns the events that end a refused stream, and reports whether they
// are an error. With explain, the turn ends with the reason as text if it can.
func (r *Response) Stop(denial *Denial, framing stream.Framing, explain bool) ([]stream.Event, bool) {
	if r.client.API == dialect.MCP {
		var answers []stream.Event
		for i := range r.client.Requests {
			if r.messages == nil || !r.messages.Answered(i) {
				answers = append(answers, stream.Event{Data: DenyRequest(*denial, i)})
			}
		}
		return answers, true
	}
	format := r.proposals.Format
	// Other bare JSON is a whole answer or a file of them, which a turn's last events would only corrupt.
	isTurn := framing.IsEvents() || format == dialect.FormatOllama || (format == dialect.FormatGemini && framing == stream.JSONArray)
	if isTurn && explain {
		if ending := r.turn.End(format, denial.Reason()); ending != nil {
			for i := range ending {
				if ending[i].Data != stream.DoneMarker {
					ending[i] = r.wrapping.Wrap(ending[i])
				}
			}
			return ending, false
		}
	}
	if framing == stream.AWS {
		format = dialect.FormatConverse
	}
	return reply.ErrorEvents(format, denial), true
}

// DenyRequest is the answer to one of the client's JSON-RPC requests.
func DenyRequest(denial Denial, index int) string {
	denial.Client.Batch = false
	denial.Client.Requests = denial.Client.Requests[index : index+1]
	return Deny(&denial).Body
}

// Explain returns an unstreamed answer with the reason in place of its calls.
// It reports false if it cannot write one.
func (r *Response) Explain(body []byte, denial *Denial) (string, bool) {
	answer, err := strictjson.Parse(bytes.TrimPrefix(body, []byte("\ufeff")))
	if err != nil {
		return "", false
	}
	explained, ok := reply.Explained(r.proposals.Format, answer, denial.Reason())
	// It knows one format, and a body may have calls in the places of several.
	rest := dialect.Proposals{Limit: len(explained)}
	calls, err := rest.Read(stream.Event{Data: explained})
	return explained, ok && len(calls) == 0 && err == nil && !rest.Holding()
}

// PathStreams reports whether a path by itself asks for a stream.
func PathStreams(path string) bool { return dialect.PathStreams(path) }

// PathReturnsBulk reports whether a path asks for embeddings or images, which can be very large.
func PathReturnsBulk(path string) bool { return dialect.PathReturnsBulk(path) }
