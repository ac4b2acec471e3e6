package stdio

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// answerPatience is how long an answer that is being judged holds up the server's later messages.
const answerPatience = 50 * time.Millisecond

var errServerEnded = tool.Errorf(decision.ResponseUnavailable,
	"the server ended before it answered, so the request may or may not have run; see its standard error for the cause")

// readServer returns at the end of the server's output, when each request that it was sent has had some answer.
func (s *session) readServer(ctx context.Context, output io.Reader) {
	lines := newLineReader(output, s.Engine.MaxBody())
	for {
		l, ok := lines.next()
		if !ok {
			break
		}
		s.heard.Add(1)
		s.fromServer(ctx, l)
	}
	s.open.shut()
	for _, x := range s.open.takeAll() {
		s.fail(ctx, x, errServerEnded, decision.Unknown)
	}
}

// fromServer passes on the server's own requests and notifications, and has its answers judged.
func (s *session) fromServer(ctx context.Context, l *line) {
	if l.isOversize || l.isBroken || len(l.messages) == 0 {
		s.dropLine(ctx, l)
		return
	}
	var passing []string
	for i := range l.messages {
		m := &l.messages[i]
		isUnaddressedError := m.id == "" && m.hasError && !m.hasResult
		switch {
		case !m.hasVersion && !m.hasResult:
			s.notice("dropped JSON from the server that is not JSON-RPC")
		case m.isAmbiguous:
			s.notice("dropped a message from the server that clients could read in different ways")
			s.failRequest(ctx, m, tool.Unreadable("it has two ids, or a key with a control character or invalid UTF-8"))
		case isUnaddressedError:
			passing = append(passing, m.text)
		case m.isAnswer():
			s.takeAnswer(ctx, m)
		default:
			s.noteQuestion(m)
			passing = append(passing, m.text)
		}
	}
	if len(passing) > 0 {
		s.tellClient(s.Engine.RedactUnasked(ctx, &s.template, joinMessages(passing, l.isBatch)))
	}
}

func (s *session) noteQuestion(m *message) {
	if m.cancels != "" {
		s.questions.forget(m.cancels)
	}
	if m.isRequest() && !s.questions.add(m.id) {
		s.decline(m.id, clientEnded)
	}
}

// dropLine gives an error to whoever waits for a line that cannot be passed on.
func (s *session) dropLine(ctx context.Context, l *line) {
	fault := "is not JSON"
	if l.isOversize {
		fault = fmt.Sprintf("is over the limit of %d bytes; raise --max-body", s.Engine.MaxBody())
	}
	s.notice("dropped a line from the server that %s", fault) // never its text, which may hold a secret
	for i := range l.messages {
		m := &l.messages[i]
		switch {
		case !m.hasVersion && !m.hasResult:
		case m.isAnswer():
			s.failRequest(ctx, m, tool.Unreadable("it "+fault))
		case m.isRequest():
			s.decline(m.id, notForwarded)
		}
	}
}

// failRequest ends the exchange that an unreadable answer was for.
func (s *session) failRequest(ctx context.Context, m *message, cause error) {
	if m.id == "" || !m.isAnswer() {
		return
	}
	for _, x := range s.open.takeByID(m.id) {
		s.fail(ctx, x, cause, decision.Unknown)
	}
}

// takeAnswer drops an answer that no request waits for. The client might take
// it for that of a call which is still held, or which was refused.
func (s *session) takeAnswer(ctx context.Context, m *message) {
	complete, isExpected := s.open.answer(m.id, m.text)
	if !isExpected {
		s.notice("dropped an answer from the server to no open request")
	}
	if complete == nil {
		return
	}
	s.inOrder(func(letPass func()) {
		judged := time.AfterFunc(answerPatience, letPass)
		text := s.judge(ctx, complete)
		judged.Stop()
		s.finish(complete, text)
	})
}

func (s *session) finish(x *exchange, text []byte) {
	s.tellClient(text)
	s.open.remove(x)
}

// judge returns the server's answers as the rules leave them.
func (s *session) judge(ctx context.Context, x *exchange) []byte {
	var answers []string
	for _, r := range x.requests {
		if r.answer != "" {
			answers = append(answers, r.answer)
		}
	}
	body := joinMessages(answers, x.isBatch)
	head := engine.Head{Status: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}}, HasBody: true}
	response := s.Engine.Respond(x.checked.Exchange)
	reading, release := response.Headers(ctx, head)
	switch reading {
	case engine.Pass:
		return body
	case engine.Refuse:
		return release.Body
	default:
		return response.Feed(ctx, body, true).Body
	}
}
