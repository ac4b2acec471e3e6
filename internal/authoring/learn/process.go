package learn

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/protocol/mcp"
)

const (
	// exitTime is how long a server has to exit once its input has ended, and again after SIGTERM.
	exitTime = time.Second
	// keptErrors is how much of the end of its standard error a failure shows.
	keptErrors = 600
)

// A process is a running server, as the MCP client reads and writes it. Like a [tap], it keeps the answers as they came.
type process struct {
	cmd           *exec.Cmd
	terminate     context.CancelFunc
	exited        chan struct{}
	input         io.WriteCloser
	output        *io.PipeReader
	lines         *bufio.Reader
	unread        []byte // of the present line
	declaresTasks bool

	isClosed  atomic.Bool
	wentFirst atomic.Bool // a pipe broke while the client still used it

	mu      sync.Mutex
	answers []string
	stray   string // its first line that is not JSON-RPC
	stderr  tail
}

func startProcess(ctx context.Context, command []string, declaresTasks bool) (*process, error) {
	p := &process{exited: make(chan struct{}), declaresTasks: declaresTasks}
	ctx, p.terminate = context.WithCancel(ctx)
	p.cmd = exec.CommandContext(ctx, command[0], command[1:]...) //nolint:gosec // the user names the command
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(syscall.SIGTERM) }
	p.cmd.WaitDelay = exitTime
	output, written := io.Pipe()
	p.output = output
	p.lines = bufio.NewReader(&limitedOutput{Reader: output})
	p.cmd.Stdout = written
	p.cmd.Stderr = &p.stderr

	var err error
	p.input, err = p.cmd.StdinPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		p.terminate()
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState has the status
		_ = written.Close()
		close(p.exited)
	}()
	return p, nil
}

// Read gives the client the lines that are JSON-RPC.
func (p *process) Read(buffer []byte) (int, error) {
	for len(p.unread) == 0 {
		line, err := p.lines.ReadBytes('\n')
		if len(line) == 0 || errors.Is(err, errTooMuch) {
			p.noteEnd(errors.Is(err, io.EOF))
			return 0, err
		}
		p.take(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))))
	}
	n := copy(buffer, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

func (p *process) take(line []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	isMessage := bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) && json.Valid(line)
	if isMessage {
		p.answers = append(p.answers, string(line))
		p.unread = append(bytes.Clone(line), '\n')
	} else if p.stray == "" {
		p.stray = string(line)
	}
}

// Write sends one message.
func (p *process) Write(message []byte) (int, error) {
	sent := bytes.TrimSpace(message)
	if p.declaresTasks {
		sent = withTasks(sent)
	}
	if _, err := p.input.Write(append(bytes.Clone(sent), '\n')); err != nil {
		p.noteEnd(true)
		return 0, err
	}
	return len(message), nil
}

func (p *process) noteEnd(isBroken bool) {
	if isBroken && !p.isClosed.Load() {
		p.wentFirst.Store(true)
	}
}

// Close ends the server's input, which asks it to exit.
func (p *process) Close() error {
	p.isClosed.Store(true)
	_ = p.input.Close() // it may be closed already
	return p.output.Close()
}

// stop returns once the server has exited.
func (p *process) stop() {
	_ = p.Close()
	timer := time.AfterFunc(exitTime, p.terminate)
	defer timer.Stop()
	<-p.exited
	p.terminate()
}

func (p *process) endedEarly() bool { return p.wentFirst.Load() }

func (p *process) takeListing() (*mcp.Message, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	answers := p.answers
	p.answers = nil
	return listingAmong(answers)
}

func (p *process) strayLine() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.stray
}

// lastWords is what a server that has exited said beside the protocol, to end an error with.
func (p *process) lastWords() string {
	var words strings.Builder
	if stray := p.strayLine(); stray != "" {
		words.WriteString("\n  it wrote a line that is not JSON-RPC: " + summary(stray))
	}
	if said := oneLine(strings.ToValidUTF8(string(p.stderr), "")); said != "" {
		words.WriteString("\n  its standard error ends: " + said)
	}
	return words.String()
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(text []byte) (int, error) {
	*t = append(*t, text...)
	*t = (*t)[max(0, len(*t)-keptErrors):]
	return len(text), nil
}

// limitedOutput fails once a server has written too much.
type limitedOutput struct {
	io.Reader
	size int
}

func (o *limitedOutput) Read(buffer []byte) (int, error) {
	if o.size > engine.DefaultMaxBody {
		return 0, errTooMuch
	}
	n, err := o.Reader.Read(buffer)
	o.size += n
	return n, err
}
