package mcp

import (
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A Stream finds the results and the listings in a server's response.
type Stream struct {
	client  *wire.Client
	options wire.MessageOptions

	byID      map[string][]int // the indexes of the client's requests
	answered  []bool           // by the same indexes
	isHTTPSSE bool             // it is the GET of an HTTP+SSE transport
	sawError  bool             // of JSON-RPC's, which may have no id

	// Of the last event.
	messages []Message
	isBatch  bool
}

// NewStream reads the response to a client's requests.
func NewStream(client *wire.Client, options wire.MessageOptions) *Stream {
	s := &Stream{client: client, options: options, byID: map[string][]int{}, answered: make([]bool, len(client.Requests))}
	for i, request := range client.Requests {
		id := plainID(request.ID)
		s.byID[id] = append(s.byID[id], i)
	}
	return s
}

// Read returns an event's results and listed tools.
func (s *Stream) Read(event stream.Event, framing stream.Framing, workspace *httpbody.Workspace) ([]wire.Part, error) {
	if s.client.Sessionless && event.Name == "endpoint" {
		s.isHTTPSSE = true
	}
	var err error
	s.messages, s.isBatch, err = ReadMessages(event.Data)
	if err != nil {
		return nil, err
	}
	var parts []wire.Part
	for i := range s.messages {
		results, err := s.results(i, framing, workspace)
		if err != nil {
			return parts, err
		}
		listed, err := s.listed(i)
		parts = slices.Concat(parts, results)
		if err != nil {
			return parts, err
		}
		parts = append(parts, listed...)
	}
	return parts, nil
}

// results reads a message as the answer to each call that has its id.
func (s *Stream) results(index int, framing stream.Framing, workspace *httpbody.Workspace) ([]wire.Part, error) {
	m := &s.messages[index]
	if !m.Result.Present() && !m.Error.Present() {
		return nil, nil
	}
	s.sawError = s.sawError || m.Error.IsObject()
	requests := s.byID[plainID(m.ID)]
	// On a call's own stream, the Python SDK takes any result for the call's, whatever its id.
	isOnCallStream := m.Result.Present() && framing.IsEvents() && s.client.CalledTool() != ""
	mayAnswerCall := m.IsToolResult || isOnCallStream
	if len(requests) == 0 && mayAnswerCall && s.options.OwnResultsOnly && !s.isHTTPSSE {
		return nil, tool.Unreadable("it holds the result of another request")
	}
	var parts []wire.Part
	for _, i := range requests {
		if name := s.client.Requests[i].Tool; name != "" && s.options.Results {
			if err := workspace.GrowForTree(m.Raw.Raw); err != nil {
				return nil, err
			}
			result, err := m.CallResult()
			if err != nil {
				return nil, err
			}
			parts = append(parts, wire.Part{
				Stage:   decision.StageResult,
				Message: tool.Message{Calls: []tool.Call{{Name: name}}, Result: result},
				Path:    messagePath(index),
				Request: i,
				Stored:  &tool.StoredResult{IsRPC: true, Body: []byte(m.Result.Raw)},
			})
		}
		s.answered[i] = true
	}
	return parts, nil
}

// isListing leaves out the answer to a lone request of another method.
func (s *Stream) isListing(m *Message) bool {
	requests := s.client.Requests
	answersOther := len(requests) == 1 && requests[0].Method != MethodList && len(s.byID[plainID(m.ID)]) > 0
	return s.options.Listings && m.Tools.Present() && !answersOther
}

func (s *Stream) listed(index int) ([]wire.Part, error) {
	m := &s.messages[index]
	if !s.isListing(m) {
		return nil, nil
	}
	tools, err := m.Listed()
	parts := make([]wire.Part, len(tools))
	for i := range tools {
		parts[i] = wire.Part{Stage: decision.StageListing, Message: tool.Message{Tools: tools[i : i+1]}, Path: toolPath(index, i)}
	}
	return parts, err
}

// messagePath counts a lone message as the first of a batch.
func messagePath(index int) string { return "/" + strconv.Itoa(index) }

func toolPath(message, index int) string {
	return messagePath(message) + "/result/tools/" + strconv.Itoa(index)
}

// Apply returns the last event's data with messages replaced and listed tools
// removed, and reports whether it has changed.
func (s *Stream) Apply(edits []tool.Edit) (string, bool) {
	byPath := map[string]string{}
	for _, edit := range edits {
		byPath[edit.Path] = edit.Value
	}
	texts := make([]string, len(s.messages))
	changed := false
	for i := range s.messages {
		texts[i] = s.edited(i, byPath)
		changed = changed || texts[i] != s.messages[i].Raw.Raw
	}
	s.messages = nil
	switch {
	case !changed:
		return "", false
	case s.isBatch:
		return "[" + strings.Join(texts, ",") + "]", true
	default:
		return texts[0], true
	}
}

func (s *Stream) edited(index int, edits map[string]string) string {
	m := &s.messages[index]
	if replacement, isReplaced := edits[messagePath(index)]; isReplaced {
		return replacement
	}
	if !s.isListing(m) {
		return m.Raw.Raw
	}
	listed, _ := m.Listed() // Read has returned its error
	var kept []tool.Tool
	for i := range listed {
		if _, isRemoved := edits[toolPath(index, i)]; !isRemoved {
			kept = append(kept, listed[i])
		}
	}
	// Another caller may be shown less, on this page or a later one, and
	// clients cache all pages under the first one's scope.
	mustBePrivate := s.options.PrivateListings && m.IsShared()
	if len(kept) == len(listed) && !mustBePrivate {
		return m.Raw.Raw
	}
	return m.WithTools(kept)
}

// End reports a body that came in place of a call's result. A stream may end
// without one, since a server may close it early.
func (s *Stream) End(framing stream.Framing) []wire.Part {
	if framing.IsEvents() || s.sawError || slices.Contains(s.answered, true) {
		return nil
	}
	part := wire.Part{Stage: decision.StageResult, Missing: true}
	part.Result.Broken = "is missing"
	for _, request := range s.client.Requests {
		if request.Tool != "" {
			part.Calls = append(part.Calls, tool.Call{Name: request.Tool})
		}
	}
	if len(part.Calls) == 0 {
		return nil
	}
	return []wire.Part{part}
}

// Answered reports whether one of the client's requests has had its answer.
func (s *Stream) Answered(request int) bool { return s.answered[request] }
