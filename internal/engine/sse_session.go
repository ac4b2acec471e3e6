package engine

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// On MCP's HTTP+SSE transport a client posts its requests, and reads every answer
// from one stream. The Python client waits for ever if a POST is refused. So the
// POST is accepted, and the denial goes out on that stream.

const (
	// signInTime is how long a client has to repeat a request after a 401. One
	// that cannot sign in then gets the denial on its stream.
	signInTime = 5 * time.Second
	// maxSignIns bounds the requests of one session that have had a 401.
	maxSignIns = 64
	// maxDenialBytes bounds a denial that waits, since the client chooses the id in it.
	maxDenialBytes = 4096
)

// An sseSession is one client's stream, which passes through this process.
type sseSession struct {
	key    sessionKey
	caller string
	push   func(stream.Event) bool
	// posted says that this process checks the session's requests too.
	posted atomic.Bool
	// unanswered counts the requests that were let through, and wait for their answers.
	unanswered atomic.Int64

	mu      sync.Mutex
	signIns map[string]*time.Timer // by the id of a request; each sends its denial
}

type sessionKey struct{ host, name string }

// sseSessions are those that are open. The zero value has none.
type sseSessions struct {
	mu    sync.RWMutex
	byKey map[sessionKey][]*sseSession
}

func (s *sseSessions) add(session *sseSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		s.byKey = map[sessionKey][]*sseSession{}
	}
	s.byKey[session.key] = append(s.byKey[session.key], session)
}

func (s *sseSessions) remove(session *sseSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byKey[session.key] = slices.DeleteFunc(s.byKey[session.key], func(other *sseSession) bool { return other == session })
	if len(s.byKey[session.key]) == 0 {
		delete(s.byKey, session.key)
	}
}

// find returns the session that a request is posted to, or nil. A URL that
// two streams have named belongs to neither.
func (s *sseSessions) find(c *check) *sseSession {
	if len(c.read.Client.Requests) == 0 {
		return nil
	}
	name := protocol.SessionKey(c.request.Path)
	if name == "" {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	found := s.byKey[sessionKey{tool.Display(c.request.Host), name}]
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// opensHTTPSSE reports whether a request looks like the start of that transport.
func (c *check) opensHTTPSSE() bool {
	return c.read.Client.Sessionless && isHTTPSSEPath(c.target.Normal)
}

// isHTTPSSEPath reports whether a path is the one that servers usually give their stream.
func isHTTPSSEPath(urlPath string) bool { return strings.EqualFold(path.Base(urlPath), "sse") }

// joinSession adds to a check what its HTTP+SSE session means for it.
func (e *Engine) joinSession(c *check) {
	if c.transport.HidesResponses && c.opensHTTPSSE() && c.readErr == nil {
		c.readErr = errHTTPSSE("forward-auth shows no responses", "use Envoy with ext_proc")
		return
	}
	session := e.sessions.find(c)
	if session == nil {
		return
	}
	session.posted.Store(true)
	session.unanswered.Add(int64(len(c.read.Client.Awaiting())))
	c.input.ResultUnavailable = protocol.ResultOnStream
	c.input.CancelsQueue = true
	if c.identityErr != nil || c.readErr != nil {
		return
	}
	if !session.resume(c.read.Client.Requests) {
		c.readErr = tool.Errorf(decision.ResponseUnavailable, "the client was told that this request failed while it signed in; send it again, with a new id")
	}
}

func errHTTPSSE(cause, cure string) error {
	return tool.Errorf(decision.ResponseUnavailable,
		"a denial could not reach a client of MCP's HTTP+SSE transport, because %s; connect with Streamable HTTP, or %s", cause, cure)
}

// deny sends a denial on the stream, and returns the answer to the POST. That
// is nil if the POST must carry the denial itself.
func (s *sseSession) deny(denial *protocol.Denial) *decision.Reply {
	if len(denial.Client.Awaiting()) == 0 {
		return nil
	}
	onStream := *denial
	onStream.Client.StatusOnly = false
	reply := protocol.Deny(&onStream)
	event := stream.Event{Name: "message", Data: reply.Body}
	if denial.Code == decision.Unauthenticated {
		s.awaitSignIn(denial.Client.Awaiting()[0].ID, event)
		return nil
	}
	if denial.Caller != s.caller && s.caller != "" {
		return nil
	}
	if !s.push(event) {
		return nil
	}
	reply.Status = http.StatusAccepted
	return reply
}

// awaitSignIn sends a denial unless the client signs in, and repeats its request, in time.
func (s *sseSession) awaitSignIn(id string, denial stream.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	isTooLarge := len(denial.Data) > maxDenialBytes
	if s.signIns[id] != nil || len(s.signIns) == maxSignIns || isTooLarge {
		return
	}
	s.signIns[id] = time.AfterFunc(signInTime, func() { s.push(denial) })
}

// resume reports whether requests may go on. One whose denial has been sent may
// not: its tool would run after the model was told that it failed.
func (s *sseSession) resume(requests []protocol.RPCRequest) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, request := range requests {
		timer := s.signIns[request.ID]
		if timer == nil {
			continue
		}
		if !timer.Stop() {
			return false
		}
		delete(s.signIns, request.ID)
	}
	return true
}

// openSession makes the response's stream known to the checks of its session.
func (r *Response) openSession(name string) {
	r.session = &sseSession{
		key:     sessionKey{r.exchange.Host, name},
		caller:  r.exchange.Caller,
		push:    r.Push,
		signIns: map[string]*time.Timer{},
	}
	if r.shadow || !r.PushesAtOnce() {
		r.session.push = func(stream.Event) bool { return false }
	}
	r.engine.sessions.add(r.session)
}

func (r *Response) closeSession() {
	if r.session != nil {
		r.engine.sessions.remove(r.session)
	}
}

// sessionAwaitsAnswer reports whether the stream is a session's, and still has to bring an answer.
func (r *Response) sessionAwaitsAnswer() bool {
	return r.session != nil && r.session.unanswered.Load() > 0
}

// noteAnswer counts an answer on a session's stream. If a denial would later leave
// the client waiting, it returns an error to take the place of the handshake. Otherwise it returns "".
func (r *Response) noteAnswer(part *protocol.Part) string {
	r.session.unanswered.Add(-1)
	if !part.IsHandshake || r.shadow || !deniesCalls(r.pack) {
		return ""
	}
	err := r.checkSession()
	if err == nil {
		return ""
	}
	r.refuse(err)
	denial := r.denial(r.Decision())
	denial.Client.API = protocol.ToolServer
	denial.Client.Requests = []protocol.RPCRequest{{ID: part.AnswerID}}
	return protocol.Deny(denial).Body
}

// deniesCalls is false for a pack whose rules are all in shadow, which must end no session.
func deniesCalls(p *pack.Pack) bool {
	return p.RequiresIdentity() || !p.Chain().OnlyWatches()
}

func (r *Response) checkSession() error {
	switch {
	case !r.PushesAtOnce():
		return errHTTPSSE("the proxy lets toolgate send nothing unasked", "set ext_proc's response_body_mode to FULL_DUPLEX_STREAMED")
	case r.session.key.name == "":
		return errHTTPSSE("the server's endpoint names no session", "have the server put one in its query")
	case !r.session.posted.Load(), strings.Contains(r.engine.options.Store, "://"):
		return errHTTPSSE("its requests may reach another replica than its stream", "run one toolgate, with a file as its store")
	default:
		return nil
	}
}
