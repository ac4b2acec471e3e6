package stdio

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Config is the engine's and the client's side of a session.
type Config struct {
	Engine *engine.Engine // with one pack
	Caller *tool.Caller
	// Name tells the server from others, in the log and for keys, pins and approvals.
	Name string

	In      io.Reader
	Out     io.Writer
	Notices io.Writer        // learns of lines that were dropped; it must not block
	Signals <-chan os.Signal // are passed on to the server
}

// A session is one client and one server.
type session struct {
	Config
	template engine.Request // what all its requests have in common

	toClient  lineWriter
	toServer  lineWriter
	open      table
	questions questions

	checking   atomic.Int64  // lines of the client's that the engine is deciding on
	unsent     atomic.Int64  // lines of the client's that are neither sent nor refused yet
	heard      atomic.Int64  // lines that the server has written
	clientGone chan struct{} // closed once the client takes no more output
	loseClient func()

	mu        sync.Mutex
	isStopped bool
	work      sync.WaitGroup
}

func newSession(config Config, toServer io.Writer) *session {
	s := &session{
		Config:     config,
		toClient:   lineWriter{out: config.Out},
		toServer:   lineWriter{out: toServer},
		open:       table{byID: map[string][]*request{}},
		questions:  questions{ids: map[string]string{}},
		clientGone: make(chan struct{}),
	}
	s.loseClient = sync.OnceFunc(func() {
		s.open.shut()
		close(s.clientGone)
	})
	s.template = engine.Request{
		Method: http.MethodPost,
		Host:   host,
		Path:   pathOf(config.Name),
		Header: http.Header{
			"Content-Type":   {"application/json"},
			"Accept":         {"application/json, text/event-stream"},
			"Mcp-Session-Id": {rand.Text()},
		},
		Transport: engine.Transport{Edits: true, Piped: true},
		Pack:      config.Engine.Packs()[0].Name(),
		Caller:    config.Caller,
	}
	return s
}

// inOrder runs a step, and returns when it ends or calls letPass. So messages
// keep their order, unless one has to wait. A stopped session takes no steps.
func (s *session) inOrder(step func(letPass func())) {
	passed := make(chan struct{})
	letPass := sync.OnceFunc(func() { close(passed) })
	s.mu.Lock()
	if s.isStopped {
		s.mu.Unlock()
		return
	}
	s.work.Go(func() {
		defer letPass()
		step(letPass)
	})
	s.mu.Unlock()
	<-passed
}

// stop waits for the steps that have begun.
func (s *session) stop() {
	s.mu.Lock()
	s.isStopped = true
	s.mu.Unlock()
	s.work.Wait()
}

func (s *session) tellClient(text []byte) {
	if s.toClient.write(text) != nil {
		s.loseClient()
	}
}

func (s *session) notice(format string, args ...any) {
	fmt.Fprintf(s.Notices, "toolgate: "+format+"\n", args...)
}

// fail ends an exchange that will get no answer from the server. The effect is what is known of its calls.
func (s *session) fail(ctx context.Context, x *exchange, cause error, effect decision.Effect) {
	failed := s.Engine.Fail(ctx, &s.template, &x.checked, cause, effect)
	if wanted := s.open.wanted(x); len(wanted) > 0 {
		s.tellClient(denial(&failed, wanted, x.isBatch))
	}
	s.open.remove(x)
}

// denial answers requests with a decision against them.
func denial(d *decision.Decision, requests []protocol.RPCRequest, isBatch bool) []byte {
	client := protocol.Client{API: protocol.ToolServer, Requests: requests, Batch: isBatch}
	return []byte(protocol.Deny(&protocol.Denial{Decision: *d, Client: client}).Body)
}
