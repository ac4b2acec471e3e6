// Package extauthz serves a [policy.Engine] as Envoy's external authorization
// service, version 3.
package extauthz

import (
	"context"
	"math"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	protocodec "google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/experimental"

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
	service := authv3.Authorization_ServiceDesc
	generated := service.Methods[0]
	service.Methods = []grpc.MethodDesc{{
		MethodName: generated.MethodName,
		Handler: func(server any, ctx context.Context, decode func(any) error, interceptor grpc.UnaryServerInterceptor) (any, error) {
			if interceptor != nil { // which expects whole messages
				return generated.Handler(server, ctx, decode, interceptor)
			}
			return s.checkInPlace(ctx, decode)
		},
	}}
	registrar.RegisterService(&service, s)
}

// ServerOptions lift gRPC's 4 MiB limit on a message. Over it, gRPC answers
// with an error, which a proxy that fails open takes for an allow; the
// engine's own limit gives a denial. They also set a protobuf codec and a
// buffer pool with which a body is read where it arrived.
func ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.MaxRecvMsgSize(math.MaxInt32),
		grpc.ForceServerCodecV2(codec{encoding.GetCodecV2(protocodec.Name)}),
		experimental.BufferPool(&buffers),
	}
}

// Check never returns an error, for the same reason.
func (s *Server) Check(ctx context.Context, check *authv3.CheckRequest) (*authv3.CheckResponse, error) {
	request := attributesOf(check).request()
	decision := s.decide(ctx, request)
	if !decision.Allowed() {
		return deny(&decision), nil
	}
	return allow(&decision, request), nil
}

// checkInPlace is Check from bytes to bytes.
func (s *Server) checkInPlace(ctx context.Context, decode func(any) error) (any, error) {
	check := arrival{CheckRequest: new(authv3.CheckRequest)}
	if err := decode(&check); err != nil {
		return nil, err
	}
	if check.wire == nil {
		return s.Check(ctx, check.CheckRequest)
	}
	defer check.wire.Free()
	reader, _ := wireReaders.Get().(*wireReader)
	defer wireReaders.Put(reader)
	defer reader.reset()
	if err := reader.read(check.wire.ReadOnlyData()); err != nil {
		return nil, err
	}
	request := reader.request()
	decision := s.decide(ctx, request)
	if !decision.Allowed() {
		return deny(&decision), nil
	}
	return encodeAllow(&decision, request), nil
}

func (s *Server) decide(ctx context.Context, request *policy.Request) policy.Decision {
	decision := s.engine.Check(ctx, *request)
	if decision.Wire.ReadsResponse && s.AwaitResponse != nil {
		s.AwaitResponse()
	}
	return decision
}
