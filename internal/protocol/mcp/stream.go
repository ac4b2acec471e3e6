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

// A Stream finds the results and the listings in a server's response. It
// refuses a message that it cannot read only if a rule would have read it.
type Stream struct {
	client  *wire.Client
	options wire.MessageOptions

	byID     map[string][]int // the indexes of the client's requests
	answered []bool           // by the same indexes
	sawError bool             // of JSON-RPC's, which may have no id

	isHTTPSSE bool    // it is the GET of an HTTP+SSE transport
	last      payload // of the last event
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

// Read returns an event's results and listed entries, and the start of an HTTP+SSE session.
func (s *Stream) Read(event stream.Event, framing stream.Framing, workspace *httpbody.Workspace) ([]wire.Part, error) {
	s.last = payload{}
	var parts []wire.Part
	if event.Name == "endpoint" && s.client.Sessionless && !s.isHTTPSSE {
		s.isHTTPSSE = true
		opening := tool.Message{OpensSession: true, Session: SessionKey(strings.TrimSpace(event.Data))}
		parts = append(parts, wire.Part{Message: opening})
	}
	isWanted := s.options.Results || s.options.ReadsListings() || s.isHTTPSSE
	if !isWanted && !strings.Contains(event.Data, "jsonrpc") {
		return parts, nil
	}

	var err error
	s.last, err = readEvent(event.Data)
	if err != nil && s.mayHideFromRules(event.Data, framing) {
		return parts, err
	}
	for i := range s.last.messages {
		found, err := s.readMessage(i, framing, workspace)
		if err != nil {
			return parts, err
		}
		parts = append(parts, found...)
	}
	return parts, nil
}

// mayHideFromRules reports whether some client could find what a rule reads in data that is no JSON.
func (s *Stream) mayHideFromRules(data string, framing stream.Framing) bool {
	// Outside SSE, where one broken value ends and the next begins is a guess.
	mayHold := func(word string) bool { return framing != stream.SSE || maySpell(data, word) }
	switch {
	case s.requiresResult():
		return true
	case s.refusesStrayResults() && mayHold("result"):
		return true
	default:
		return slices.ContainsFunc(allLists, func(list List) bool {
			options := s.options.Listing(list.Kind)
			return options.Read && !options.Optional && mayHold(strings.ToLower(list.Key))
		})
	}
}

func (s *Stream) requiresResult() bool {
	return s.options.Results && !s.options.ResultsOptional && s.client.CalledTool() != ""
}

// refusesStrayResults leaves out HTTP+SSE, where a call whose result a rule reads is never let through.
func (s *Stream) refusesStrayResults() bool { return s.options.OwnResultsOnly && !s.isHTTPSSE }

// OwnsEvent reports whether the last event is MCP's alone, so that it holds no model's call.
func (s *Stream) OwnsEvent() bool {
	if s.isHTTPSSE {
		return true
	}
	isOther := func(m Message) bool { return !m.isEnvelope() }
	messages := s.last.messages
	return s.last.isLenient && len(messages) > 0 && !slices.ContainsFunc(messages, isOther)
}

func (s *Stream) readMessage(index int, framing stream.Framing, workspace *httpbody.Workspace) ([]wire.Part, error) {
	m := &s.last.messages[index]
	if !m.hasResult && !m.hasError {
		return nil, nil
	}
	s.sawError = s.sawError || m.Error.IsObject()
	if s.isStrayResult(m, framing) {
		return nil, tool.Unreadable("it holds the result of another request")
	}
	parts, err := s.results(index, workspace)
	if err != nil {
		return nil, err
	}
	if s.isHTTPSSE && m.ID != "" {
		answer := tool.Message{AnswerID: m.ID, IsHandshake: m.isHandshake()}
		parts = append(parts, wire.Part{Message: answer, Path: messagePath(index)})
	}
	listed, err := s.listed(index)
	if err != nil {
		return nil, err
	}
	for _, request := range s.requestsOf(m) {
		s.answered[request] = true
	}
	return append(parts, listed...), nil
}

// requestsOf returns the indexes of the requests that m may answer.
func (s *Stream) requestsOf(m *Message) []int {
	var requests []int
	for _, id := range slices.Compact(slices.Sorted(slices.Values(m.ids))) {
		requests = append(requests, s.byID[id]...)
	}
	return requests
}

// isOwn reports whether m answers one of this exchange's requests, by every reading of its id.
func (s *Stream) isOwn(m *Message) bool {
	isUnknown := func(id string) bool { return len(s.byID[id]) == 0 }
	return len(m.ids) > 0 && !slices.ContainsFunc(m.ids, isUnknown)
}

func (s *Stream) isStrayResult(m *Message, framing stream.Framing) bool {
	// On a call's own stream, the Python SDK takes any result for the call's, whatever its id.
	isOnCallStream := m.hasResult && framing.IsEvents() && s.client.CalledTool() != ""
	return s.refusesStrayResults() && !s.isOwn(m) && (m.isToolResult || isOnCallStream)
}

// results reads a message as the answer to each call that has its id.
func (s *Stream) results(index int, workspace *httpbody.Workspace) ([]wire.Part, error) {
	if !s.options.Results {
		return nil, nil
	}
	m := &s.last.messages[index]
	var parts []wire.Part
	for _, request := range s.requestsOf(m) {
		name := s.client.Requests[request].Tool
		if name == "" {
			continue
		}
		result, err := readResult(m, workspace)
		if err != nil && s.options.ResultsOptional {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		part := wire.Part{Stage: decision.StageResult, Path: messagePath(index), Request: request}
		part.Calls = []tool.Call{{Name: name}}
		part.Result = result
		if !s.last.isLenient { // a replay must be JSON for every client
			part.Stored = &tool.StoredResult{IsRPC: true, Body: []byte(m.Result.Raw)}
		}
		parts = append(parts, part)
	}
	return parts, nil
}

func readResult(m *Message, workspace *httpbody.Workspace) (tool.Result, error) {
	if err := workspace.GrowForTree(m.original(m.Raw)); err != nil {
		return tool.Result{}, err
	}
	return m.CallResult()
}

// messagePath counts a lone message as the first of a batch.
func messagePath(index int) string { return "/" + strconv.Itoa(index) }

// Apply returns the last event's data with messages replaced and listed entries
// removed, and reports whether it has changed.
func (s *Stream) Apply(edits []tool.Edit) (string, bool) {
	byPath := map[string]string{}
	for _, edit := range edits {
		byPath[edit.Path] = edit.Value
	}
	last := s.last
	s.last = payload{}
	texts := make([]string, len(last.messages))
	changed := false
	for i := range last.messages {
		m := &last.messages[i]
		texts[i] = s.edited(m, i, byPath)
		changed = changed || texts[i] != m.original(m.Raw)
	}
	switch {
	case !changed:
		return "", false
	case last.isBatch:
		return "[" + strings.Join(texts, ",") + "]", true
	default:
		return texts[0], true
	}
}

func (s *Stream) edited(m *Message, index int, edits map[string]string) string {
	if replacement, isReplaced := edits[messagePath(index)]; isReplaced {
		return replacement
	}
	return s.filtered(m, index, edits)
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
