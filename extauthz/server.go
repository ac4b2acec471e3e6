// Package extauthz serves a [policy.Engine] as Envoy's external authorization
// service, version 3.
package extauthz

import (
	"context"
	"math"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"

	"toolgate.example/toolgate/policy"
)

// A Server answers Envoy's checks.
type Server struct {
	authv3.UnimplementedAuthorizationServer
	// AwaitResponse, if set, is called for each allowed request whose response
	// must be judged too.
	AwaitResponse func()

	engine *policy.Engine
}

// NewServer makes a Server. Mount it with [Server.Register].
func NewServer(engine *policy.Engine) *Server { return &Server{engine: engine} }

// Register mounts s on a gRPC server that was made with [ServerOptions].
func (s *Server) Register(registrar grpc.ServiceRegistrar) {
	authv3.RegisterAuthorizationServer(registrar, s)
}

// ServerOptions lift gRPC's 4 MiB limit on a message. Over it, gRPC answers
// with an error, which a proxy that fails open takes for an allow; the
// engine's own limit gives a denial.
func ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{grpc.MaxRecvMsgSize(math.MaxInt32)}
}

// Check never returns an error, for the same reason.
func (s *Server) Check(ctx context.Context, check *authv3.CheckRequest) (*authv3.CheckResponse, error) {
	request := newRequest(check.GetAttributes())
	decision := s.engine.Check(ctx, request)
	if !decision.Allowed() {
		return deny(&decision), nil
	}
	if decision.Wire.ReadsResponse && s.AwaitResponse != nil {
		s.AwaitResponse()
	}
	return allow(&decision, &request), nil
}
