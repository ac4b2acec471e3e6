// Package authz serves an engine as Envoy's external authorization
// service, version 3.
package authz

import (
	"cmp"
	"context"
	"errors"
	"math"
	"time"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/experimental"
	"google.golang.org/grpc/keepalive"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/filters"
	"toolgate.example/toolgate/internal/envoy/grpcwire"
	"toolgate.example/toolgate/internal/httpbody"
)

// A Server answers Envoy's checks.
type Server struct {
	authv3.UnimplementedAuthorizationServer
	// AwaitResponse, if set, is called for each allowed request whose response
	// must be judged too.
	AwaitResponse func()

	engine *engine.Engine
}

// NewServer makes a Server. Mount it with [Server.Register].
func NewServer(e *engine.Engine) *Server { return &Server{engine: e} }

// Register mounts s on a gRPC server that was made with [ServerOptions].
//
// A check is read as bytes, once the engine has room for it. Behind a unary
// interceptor it is decoded whole, which is slower and has no such bound.
func (s *Server) Register(registrar grpc.ServiceRegistrar) {
	service := authv3.Authorization_ServiceDesc
	generated := service.Methods[0]
	service.Methods = []grpc.MethodDesc{{
		MethodName: generated.MethodName,
		Handler: func(server any, ctx context.Context, decode func(any) error, interceptor grpc.UnaryServerInterceptor) (any, error) {
			if interceptor == nil {
				answer, err := s.receive(ctx)
				if !errors.Is(err, grpcwire.ErrOpaque) {
					return answer, err
				}
			}
			return generated.Handler(server, ctx, decode, interceptor)
		},
	}}
	registrar.RegisterService(&service, s)
}

// ServerOptions lift gRPC's 4 MiB limit on a message. Over it, gRPC answers
// with an error, which a proxy that fails open takes for an allow; the
// engine's own limit gives a denial. They also bound what gRPC takes in of a
// check that waits for room, and let Envoy's connection_keepalive ping at any
// rate, where gRPC would hang up.
func ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.MaxRecvMsgSize(math.MaxInt32),
		experimental.BufferPool(grpcwire.Buffers),
		// With windows of a fixed size, gRPC also sends no ping to measure the link after each small chunk.
		grpc.StaticStreamWindowSize(httpbody.Free), grpc.StaticConnWindowSize(16 << 20),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Nanosecond, PermitWithoutStream: true}),
	}
}

// Check is the slow way in, for a check that gRPC has decoded. It never returns
// an error, which a proxy that fails open would take for an allow.
func (s *Server) Check(ctx context.Context, check *authv3.CheckRequest) (*authv3.CheckResponse, error) {
	request := attributesOf(check).request()
	answer := s.decide(ctx, request)
	if !answer.Allowed() {
		return deny(&answer), nil
	}
	return allow(&answer, request), nil
}

// receive is the usual way in. It reserves memory for a check before it reads
// it, and drops a body that does not fit.
func (s *Server) receive(ctx context.Context) (*authv3.CheckResponse, error) {
	message, err := grpcwire.Next(ctx)
	if err != nil {
		return nil, err
	}
	room := s.engine.Limiter().Reserve()
	defer room.Release()
	isTooLong := message.Left > s.engine.MaxBody()+maxAttributes
	fits := !isTooLong && room.Resize(ctx, message.Left)
	if !fits {
		rest, err := withoutBody(&message, message.Left)
		if err != nil {
			return nil, err
		}
		if isTooLong {
			return s.checkInPlace(ctx, rest, httpbody.OverSize)
		}
		return s.checkInPlace(ctx, rest, httpbody.Shed)
	}
	check, err := message.All()
	defer check.Free()
	if err != nil {
		return nil, err
	}
	return s.checkInPlace(ctx, check.ReadOnlyData(), httpbody.Exact)
}

// checkInPlace is Check for a message that is still protobuf bytes.
func (s *Server) checkInPlace(ctx context.Context, check []byte, delivery httpbody.Delivery) (*authv3.CheckResponse, error) {
	reader, _ := wireReaders.Get().(*wireReader)
	defer wireReaders.Put(reader)
	defer reader.reset()
	if err := reader.read(check); err != nil {
		return nil, err
	}
	request := reader.request()
	request.Delivery = cmp.Or(delivery, request.Delivery)
	answer := s.decide(ctx, request)
	if !answer.Allowed() {
		return deny(&answer), nil
	}
	encoded := new(authv3.CheckResponse)
	encoded.ProtoReflect().SetUnknown(encodeAllow(&answer, request)) // which is sent as it is
	return encoded, nil
}

func (s *Server) decide(ctx context.Context, request *engine.Request) engine.Answer {
	request.Trace = filters.Trace(ctx)
	request.Transport.Tickets = true
	answer := s.engine.Check(ctx, request)
	if answer.Exchange.NeedsResponse() && s.AwaitResponse != nil {
		s.AwaitResponse()
	}
	return answer
}
