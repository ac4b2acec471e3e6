package stdio

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	testLimit = 100_000
	testPack  = `
policy:
  tool-validation: {declared_tools: [read, count, pay, deploy, search]}
  tool-listing: {}
  result-validation:
    schemas:
      count: {type: object, required: [total]}
  idempotency:
    tools:
      pay: {key: key}
  tool-budget:
    budgets:
      search: {max_calls: 1, per: 1h}
  approval:
    tools:
      deploy: {wait: 1m}
`
)

// An end is the client or the server, as a test plays it.
type end struct {
	t     *testing.T
	out   *io.PipeWriter
	lines chan string
}

// A rig is a session between two ends.
type rig struct {
	t              *testing.T
	client, server *end
	engine         *engine.Engine

	mu        sync.Mutex
	decisions []decision.Decision
}

func loadPack(t *testing.T, text string) []*pack.Pack {
	t.Helper()
	path := filepath.Join(t.TempDir(), "pack.yaml")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	packs, err := pack.Load(path)
	must(t, err)
	return packs
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newEnd also returns the session's side of it.
func newEnd(t *testing.T) (*end, io.Reader, io.Writer) {
	t.Helper()
	fromEnd, out := io.Pipe()
	in, toEnd := io.Pipe()
	e := &end{t: t, out: out, lines: make(chan string, 1000)}
	go func() {
		lines := bufio.NewReader(in)
		for {
			text, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			e.lines <- strings.TrimSuffix(text, "\n")
		}
	}()
	t.Cleanup(func() { in.Close() })
	return e, fromEnd, toEnd
}

func newRig(t *testing.T, packText string) *rig {
	t.Helper()
	r := &rig{t: t}
	e, err := engine.New(loadPack(t, packText), engine.Options{MaxBody: testLimit, Audit: r.record})
	must(t, err)
	client, fromClient, toClient := newEnd(t)
	server, fromServer, toServer := newEnd(t)
	r.engine = e
	r.client = client
	r.server = server

	config := Config{Engine: e, Caller: &tool.Caller{ID: "user:ada"}, Name: "test", In: fromClient, Out: toClient, Notices: io.Discard}
	s := newSession(config, toServer)
	var reading sync.WaitGroup
	reading.Go(func() { s.readClient(t.Context()) })
	reading.Go(func() { s.readServer(context.Background(), fromServer) })
	t.Cleanup(func() {
		client.out.Close()
		server.out.Close()
		reading.Wait()
		s.stop()
		must(t, e.Close())
	})
	return r
}

func (r *rig) record(event *audit.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.decisions = append(r.decisions, event.Decision)
}

// awaitDecision waits for one with a code.
func (r *rig) awaitDecision(code decision.Code) {
	r.t.Helper()
	r.eventually("a decision with "+string(code), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return slices.ContainsFunc(r.decisions, func(d decision.Decision) bool { return d.Code == code })
	})
}

// awaitApproval returns the id of the one that is pending.
func (r *rig) awaitApproval() (id string) {
	r.t.Helper()
	r.eventually("a pending approval", func() bool {
		page, err := r.engine.Approvals().AsOperator().Approvals(r.t.Context(), decision.StatePending, "", 1)
		must(r.t, err)
		for _, approval := range page.Items {
			id = approval.ID
		}
		return id != ""
	})
	return id
}

func (r *rig) approve(id string) {
	r.t.Helper()
	_, err := r.engine.Approvals().AsOperator().Approve(r.t.Context(), id, "")
	must(r.t, err)
}

func (r *rig) eventually(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("no sign of %s", what)
		}
	}
}

// passes sends a line, and wants the server to get it as it is.
func (r *rig) passes(text string) {
	r.t.Helper()
	r.client.say(text)
	r.server.hears(text)
}

// returns has the server write a line, and wants the client to get it as it is.
func (r *rig) returns(text string) {
	r.t.Helper()
	r.server.say(text)
	r.client.hears(text)
}

// isQuiet wants a ping and its answer to be the next lines that the ends get.
func (r *rig) isQuiet() {
	r.t.Helper()
	r.passes(ask(`"quiet"`, "ping"))
	r.returns(result(`"quiet"`, `{}`))
}

func (e *end) say(text string) {
	e.t.Helper()
	_, err := io.WriteString(e.out, text+"\n")
	must(e.t, err)
}

func (e *end) next() string {
	e.t.Helper()
	select {
	case text := <-e.lines:
		return text
	case <-time.After(20 * time.Second):
		e.t.Fatal("no line came")
		return ""
	}
}

func (e *end) hears(want string) {
	e.t.Helper()
	if got := e.next(); got != want {
		e.t.Fatalf("got %.400q, want %.400q", got, want)
	}
}

// hearsOf wants a line with each mention, and without those that start with "!".
func (e *end) hearsOf(mentions ...string) {
	e.t.Helper()
	got := e.next()
	for _, mention := range mentions {
		text, isBanned := strings.CutPrefix(mention, "!")
		if strings.Contains(got, text) == isBanned {
			e.t.Fatalf("got %.600s, want %s", got, mention)
		}
	}
}

func ask(id, method string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":%q}`, id, method)
}

func call(id, name, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, id, name, arguments)
}

func cancel(id string) string {
	return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
}

// result puts the id last, as the TypeScript SDK does.
func result(id, value string) string {
	return `{"result":` + value + `,"jsonrpc":"2.0","id":` + id + `}`
}

func structured(id, value string) string {
	return result(id, `{"content":[],"structuredContent":`+value+`}`)
}

func batch(messages ...string) string { return "[" + strings.Join(messages, ",") + "]" }
