// Package extproc serves a [policy.Engine] as Envoy's external processor,
// which is where responses are judged.
package extproc

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
)

// A judge is a [policy.Response].
type judge interface {
	Headers(context.Context, engine.Head) (engine.Reading, engine.Release)
	Feed(ctx context.Context, chunk []byte, last bool) engine.Release
	Deadline() (time.Time, bool)
	Expire(context.Context) engine.Release
	Shed(context.Context) engine.Release
	Abort(context.Context)
	OnPush(wake func())
	Flush() engine.Release
}

// errPassed ends a stream whose response needs no further look.
var errPassed = errors.New("the rest may pass")

// A Server answers Envoy's streams, one for each response.
type Server struct {
	procv3.UnimplementedExternalProcessorServer
	resume func(ticket string) judge
	limit  *httpbody.Limiter
	used   atomic.Bool
}

// NewServer makes a Server.
func NewServer(gate *engine.Engine) *Server {
	return &Server{limit: gate.Limiter(), resume: func(ticket string) judge { return gate.Resume(ticket) }}
}

// Register mounts s on a gRPC server, whose limit on a message must exceed a whole body.
func (s *Server) Register(registrar grpc.ServiceRegistrar) {
	procv3.RegisterExternalProcessorServer(registrar, s)
}

// Used reports whether any proxy has shown s a response.
func (s *Server) Used() bool { return s.used.Load() }

// Process returns nil only once nothing is left to judge: after a clean close,
// Envoy passes the rest of the response unchecked.
func (s *Server) Process(stream procv3.ExternalProcessor_ProcessServer) error {
	e := &exchange{server: s, stream: stream, ctx: stream.Context(), room: s.limit.ReserveResponse()}
	p := &pump{exchange: e, ended: make(chan error, 1)}
	e.wake = func() { go p.step(e.flushPushed) }
	// Recv cannot be interrupted but by returning from here, which the end of a hold may call for.
	go func() {
		defer e.room.Release()
		for open := true; open; {
			message, err := e.next()
			open = p.step(func() error {
				if errors.Is(err, errNoRoom) && e.judge != nil && !e.judged {
					return e.endHold(e.judge.Shed(e.ctx))
				}
				if errors.Is(err, io.EOF) && e.judged {
					return errPassed
				}
				if err != nil {
					return status.Error(codes.Aborted, "the stream ended before the response did")
				}
				return e.receive(message)
			})
		}
	}()
	err := <-p.ended
	if errors.Is(err, errPassed) {
		return nil
	}
	_ = guarded(e.abort) // the stream fails either way
	return err
}
