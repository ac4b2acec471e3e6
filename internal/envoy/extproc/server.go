package extproc

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/stream"
)

// A judge is an [engine.Response].
type judge interface {
	OnPush(wake func())
	OnWait(send func(*stream.Spool) error)
	Headers(context.Context, engine.Head) (engine.Reading, engine.Release)
	Feed(ctx context.Context, chunk []byte, last bool) engine.Release
	FeedSpooled(ctx context.Context, chunk []byte, last bool) stream.Spool
	Overflow(size int) bool
	Flush() engine.Release

	Size() int
	Idle() bool
	Deadline() (time.Time, bool)
	NextKeepAlive() (time.Time, bool)

	Expire(context.Context) engine.Release
	Shed(context.Context) engine.Release
	Abort(context.Context)
}

// A Server answers Envoy's streams, one for each HTTP exchange.
type Server struct {
	procv3.UnimplementedExternalProcessorServer
	engine    *engine.Engine
	resume    func(ticket string) judge
	responses *httpbody.ResponseLimits
	used      atomic.Bool

	drainOnce sync.Once
	draining  chan struct{} // closed by Drain
}

// NewServer makes a Server.
func NewServer(e *engine.Engine) *Server {
	s := newServer(e.ResponseLimits(), func(ticket string) judge { return e.Resume(ticket) })
	s.engine = e
	return s
}

func newServer(responses *httpbody.ResponseLimits, resume func(ticket string) judge) *Server {
	return &Server{
		resume:    resume,
		responses: responses,
		draining:  make(chan struct{}),
	}
}

// Register mounts s on a gRPC server, whose limit on a message must exceed a whole body.
func (s *Server) Register(registrar grpc.ServiceRegistrar) {
	procv3.RegisterExternalProcessorServer(registrar, s)
}

// Used reports whether any proxy has shown s a response.
func (s *Server) Used() bool { return s.used.Load() }

// Drain ends each stream that is idle, now or later. Such a stream never ends
// by itself, so a graceful stop would wait for it in vain.
func (s *Server) Drain() { s.drainOnce.Do(func() { close(s.draining) }) }

func (s *Server) isDraining() bool {
	select {
	case <-s.draining:
		return true
	default:
		return false
	}
}

// Process returns nil only once nothing is left to judge: after a clean close,
// Envoy passes the rest of the response unchecked.
func (s *Server) Process(stream procv3.ExternalProcessor_ProcessServer) error {
	e := &exchange{server: s, stream: stream, ctx: stream.Context(), memory: s.reserve()}
	defer func() { e.request.exchange.Release() }()
	err := newPump(e).run()
	if errors.Is(err, errPassed) {
		return nil
	}
	_ = guarded(e.abort) // the stream fails either way
	return err
}
