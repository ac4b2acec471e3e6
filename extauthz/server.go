// Package extauthz serves a [policy.Engine] to Envoy: as its external
// authorization service for requests, and as its external processor for
// responses, or for both.
package extauthz

import (
	"context"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/authz"
	"toolgate.example/toolgate/internal/envoy/extproc"
	"toolgate.example/toolgate/policy"
)

// A Server answers Envoy.
type Server struct {
	requests  *authz.Server
	responses *extproc.Server
}

// NewServer makes a Server. Mount it on a gRPC server that was made with [ServerOptions].
func NewServer(e *policy.Engine) *Server {
	inner := (*engine.Engine)(e)
	return &Server{requests: authz.NewServer(inner), responses: extproc.NewServer(inner)}
}

// Register mounts the ext_authz service, version 3.
//
// A check is read as bytes, once the engine has memory for it. Behind a unary
// interceptor it is decoded whole, which is slower and has no such bound.
func (s *Server) Register(registrar grpc.ServiceRegistrar) { s.requests.Register(registrar) }

// RegisterExtProc mounts the ext_proc service, which judges responses, and any
// request that it is shown and that ext_authz has not judged.
func (s *Server) RegisterExtProc(registrar grpc.ServiceRegistrar) { s.responses.Register(registrar) }

// Check answers one check that is decoded already. It never returns an error,
// which a proxy that fails open would take for an allow.
func (s *Server) Check(ctx context.Context, check *authv3.CheckRequest) (*authv3.CheckResponse, error) {
	return s.requests.Check(ctx, check)
}

// ServerOptions lift gRPC's 4 MiB limit on a message. Over it, gRPC answers
// with an error, which a proxy that fails open takes for an allow; the
// engine's own limit gives a denial. They also bound what gRPC takes in of a
// check that waits for memory, and let Envoy ping at any rate.
func ServerOptions() []grpc.ServerOption { return authz.ServerOptions() }
