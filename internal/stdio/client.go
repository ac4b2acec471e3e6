package stdio

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// callPatience is how long a call holds up the client's later messages, if the
// store or a validator is slow. One that waits for a person lets them pass at once.
const callPatience = time.Second

var (
	errCancelled = tool.Errorf(decision.CallCancelled, "the client cancelled a request before it was sent, so nothing has run; repeat what is still wanted")
	errUnreached = tool.Errorf(decision.ResponseUnavailable, "the server has ended, and never got this request; start it again, and see its standard error for the cause")
)

// readClient returns at the end of the client's input.
func (s *session) readClient(ctx context.Context) {
	lines := newLineReader(s.In, s.Engine.MaxBody())
	for {
		l, ok := lines.next()
		if !ok {
			return
		}
		s.inOrder(func(letPass func()) { s.fromClient(ctx, l, letPass) })
	}
}

// fromClient takes one line through the engine, and on to the server or back as a denial.
func (s *session) fromClient(ctx context.Context, l *line, letPass func()) {
	s.unsent.Add(1)
	defer s.unsent.Add(-1)
	s.noteMessages(ctx, l)
	x := newExchange(l)
	s.open.add(x)

	memory := s.Engine.Limiter().Reserve()
	defer memory.Release()
	if !memory.Resize(ctx, len(l.text)) {
		s.fail(ctx, x, tool.ErrOverloaded, decision.Impossible)
		return
	}
	if err := s.awaitIDs(ctx, x, letPass); err != nil {
		s.fail(ctx, x, err, decision.Impossible)
		return
	}
	x.checked = s.check(ctx, l, letPass)
	switch {
	case !x.checked.Allowed():
		s.refuse(l, x)
	case l.isOversize: // which a pack in shadow allows
		s.fail(ctx, x, tool.Errorf(decision.TooLarge, "the message is over the limit of %d bytes; raise --max-body", s.Engine.MaxBody()), decision.Impossible)
	default:
		s.send(ctx, l, x)
	}
}

// noteMessages comes before any check, so that a cancellation takes effect whatever becomes of its line.
func (s *session) noteMessages(ctx context.Context, l *line) {
	for _, m := range l.messages {
		if m.method == "" {
			s.questions.forget(m.id)
		}
		if m.cancels == "" {
			continue
		}
		for _, batch := range s.open.cancel(m.cancels) {
			s.finish(batch, s.judge(ctx, batch))
		}
	}
}

// awaitIDs waits until earlier requests with the same ids have had their answers.
func (s *session) awaitIDs(ctx context.Context, x *exchange, letPass func()) error {
	for {
		settled, err := s.open.blocker(x)
		if settled == nil {
			return err
		}
		if !s.open.isCrowded(x) {
			letPass()
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return errUnreached
		}
	}
}

func (s *session) check(ctx context.Context, l *line, letPass func()) engine.Answer {
	s.checking.Add(1)
	defer s.checking.Add(-1)
	request := s.template
	request.Body = l.text
	request.OnHold = letPass
	if l.isOversize {
		request.Delivery = httpbody.OverSize
	}
	if slices.ContainsFunc(l.messages, isCall) {
		defer time.AfterFunc(callPatience, letPass).Stop()
	}
	return s.Engine.Check(ctx, &request)
}

func isCall(m message) bool { return strings.EqualFold(strings.TrimSpace(m.method), "tools/call") }

// refuse gives the denial to whoever waits: the client for its requests, and the server for the client's answers.
func (s *session) refuse(l *line, x *exchange) {
	defer s.open.remove(x)
	s.refuseAnswers(l, &x.checked.Decision)
	reply := []byte(x.checked.Reply.Body)
	wanted := s.open.wanted(x)
	isRPC := slices.ContainsFunc(l.messages, func(m message) bool { return m.method != "" || m.id != "" })
	switch {
	case !isRPC:
		s.tellClient(reply)
	case len(x.requests) == 0:
		s.notice("dropped a message from the client (%s); see decision %s", x.checked.Code, x.checked.ID)
	case len(wanted) == 0: // a cancelled request takes no answer
	case countIDs(parseLine(reply)) == len(wanted):
		s.tellClient(reply)
	default: // the engine could not read the ids, and no HTTP response ties its reply to them
		s.tellClient(denial(&x.checked.Decision, wanted, x.isBatch))
	}
}

func countIDs(l *line) (count int) {
	for _, m := range l.messages {
		if m.id != "" {
			count++
		}
	}
	return count
}

// send passes an allowed line on, unless the client has cancelled it.
func (s *session) send(ctx context.Context, l *line, x *exchange) {
	text := l.text
	if x.checked.Body != nil {
		text = x.checked.Body
	}
	// The exchange may be kept for long, and needs neither.
	x.checked.Body = nil
	x.checked.Calls = nil

	isMarked, err := s.write(text, x)
	switch {
	case !isMarked:
		s.fail(ctx, x, err, decision.Impossible)
	case err != nil:
		if s.open.take(x) {
			s.fail(ctx, x, errUnreached, decision.Impossible)
		}
	case len(x.requests) == 0:
		s.Engine.Respond(x.checked.Exchange).Headers(ctx, engine.Head{Status: http.StatusAccepted})
	}
}

// write marks x as sent and writes it under one lock, so that a cancellation either stops it or follows it.
func (s *session) write(text []byte, x *exchange) (isMarked bool, err error) {
	s.toServer.mu.Lock()
	defer s.toServer.mu.Unlock()
	if err := s.open.markSent(x); err != nil {
		return false, err
	}
	_, err = s.toServer.out.Write(asLine(text))
	return true, err
}
