package soak_test

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

// stdioUpstream makes this program an MCP server on stdio, which passes each call to that URL.
const stdioUpstream = "SOAK_UPSTREAM"

// firstID is the id in the soak's bodies. On stdio each open request needs its own.
const firstID = `"id":1,`

// A stdioMessage has what the soak reads of a request or an answer.
type stdioMessage struct {
	ID     int64
	Params struct {
		Meta struct{ Soak http.Header } `json:"_meta"`
	}
	Result struct {
		Meta struct {
			Decision struct{ Code string } `json:"toolgate/decision"`
		} `json:"_meta"`
	}
	Error struct{ Data struct{ Code string } }
}

// A stdioGate is `toolgate stdio` with its client.
type stdioGate struct {
	*part
	session atomic.Pointer[stdioSession]
}

// A stdioSession lasts for one life of the process.
type stdioSession struct {
	input   *os.File
	lastID  atomic.Int64
	waiting sync.Map // of chan answer, by id
	ended   chan struct{}
}

func startStdioGate(t *testing.T, packFile, state, upstream string) *stdioGate {
	gate := new(stdioGate)
	gate.part = startPart("toolgate stdio", func() *harness.Process {
		stdin, input := newPipe(t)
		output, stdout := newPipe(t)
		defer stdin.Close()
		defer stdout.Close()
		process := harness.Command{
			Args:  []string{"sh", "-c", `exec "$@" <&3 >&4 3<&- 4>&-`, "sh", harness.Binary(t), "stdio", "--pack", packFile, "--", os.Args[0]},
			Env:   []string{"XDG_STATE_HOME=" + state, stdioUpstream + "=" + upstream},
			Files: []*os.File{stdin, stdout},
		}.Start(t)
		session := &stdioSession{input: input, ended: make(chan struct{})}
		go session.read(output)
		gate.session.Store(session)
		return process
	})
	return gate
}

func newPipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	return reader, writer
}

func (s *stdioSession) read(output *os.File) {
	defer close(s.ended)
	defer s.input.Close()
	defer output.Close()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		var message stdioMessage
		_ = json.Unmarshal(lines.Bytes(), &message) // A broken line leaves its request unanswered.
		code := cmp.Or(message.Result.Meta.Decision.Code, message.Error.Data.Code, "allow")
		stored, _ := s.waiting.LoadAndDelete(message.ID)
		if waiter, ok := stored.(chan answer); ok {
			waiter <- answer{header: http.Header{"X-Toolgate-Code": {code}}, body: lines.Text()}
		}
	}
}

// send puts the soak's headers in _meta, where serveStdio finds them.
func (g *stdioGate) send(ctx context.Context, r request) answer {
	session := g.session.Load()
	header := r.header.Clone()
	header.Del("Authorization")
	meta, _ := json.Marshal(header) // A map of strings.
	id := session.lastID.Add(1)
	line := strings.NewReplacer(firstID, fmt.Sprintf(`"id":%d,`, id), `"params":{`, fmt.Sprintf(`"params":{"_meta":{"soak":%s},`, meta)).Replace(r.body)
	answered := make(chan answer, 1)
	session.waiting.Store(id, answered)
	if _, err := fmt.Fprintln(session.input, line); err != nil {
		return answer{err: err}
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	select {
	case a := <-answered:
		return a
	case <-session.ended:
		return answer{err: errors.New("toolgate stdio has ended")}
	case <-ctx.Done():
		return answer{err: ctx.Err()}
	}
}

// serveStdio answers calls in whatever order they end.
func serveStdio(upstream string) {
	var calls sync.WaitGroup
	defer calls.Wait()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		line := lines.Text()
		calls.Go(func() {
			var message stdioMessage
			_ = json.Unmarshal([]byte(line), &message) // Without its headers, a call gets no receipt.
			a := exchange(context.Background(), http.MethodPost, upstream+"/mcp", message.Params.Meta.Soak, line)
			fmt.Println(strings.Replace(a.body, firstID, fmt.Sprintf(`"id":%d,`, message.ID), 1))
		})
	}
}

// onStdio makes a visit send all its calls to the two `toolgate stdio`.
func onStdio(do func(visit)) func(visit) {
	return func(v visit) {
		v.reach = stdioOnly
		do(v)
	}
}

// stdioFault hits both processes, since stdio has too little traffic to be sure to meet one.
func (r *rig) stdioFault(of func(*part) fault) fault {
	first := of(r.stdio[0].part)
	second := of(r.stdio[1].part)
	return fault{first.name, func() func() {
		healFirst := first.begin()
		healSecond := second.begin()
		return func() { healFirst(); healSecond() }
	}}
}
