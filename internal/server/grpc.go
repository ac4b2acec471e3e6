package server

import (
	"context"
	"io"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/authz"
	"toolgate.example/toolgate/internal/envoy/extproc"
)

// grpcService serves ext_authz, ext_proc and gRPC health, which says SERVING until ready ends.
func grpcService(ready context.Context, listener net.Listener, e *engine.Engine, notices io.Writer) service {
	options := append(authz.ServerOptions(),
		grpc.ReadBufferSize(256<<10),
		grpc.NumStreamWorkers(64), // a new goroutine would grow its stack again for each check
	)
	server := grpc.NewServer(options...)
	requests := authz.NewServer(e)
	responses := extproc.NewServer(e)
	requests.AwaitResponse = warnUnseen(notices, responses.Used)
	requests.Register(server)
	responses.Register(server)

	draining, endWatches := context.WithCancel(context.Background())
	readiness := healthServer{Server: health.NewServer(), draining: draining}
	for name := range server.GetServiceInfo() {
		readiness.SetServingStatus(name, healthv1.HealthCheckResponse_SERVING)
	}
	healthv1.RegisterHealthServer(server, readiness)
	context.AfterFunc(ready, readiness.Shutdown)

	clients := &connections{Listener: listener}
	return service{
		serve: func() error { return server.Serve(clients) },
		drain: func() {
			endWatches()
			responses.Drain()
			server.GracefulStop()
		},
		// With its connection gone a stream has no status, so Envoy cannot take it for finished.
		cut: clients.closeAll,
	}
}

// healthServer ends its watches at a drain, which would wait for them.
type healthServer struct {
	*health.Server
	draining context.Context
}

func (h healthServer) Watch(request *healthv1.HealthCheckRequest, stream healthv1.Health_WatchServer) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	stop := context.AfterFunc(h.draining, cancel)
	defer stop()
	err := h.Server.Watch(request, watchStream{Health_WatchServer: stream, ctx: ctx})
	if h.draining.Err() == nil {
		return err
	}
	// With no delay, the watch may have ended before it could say so.
	_ = stream.Send(&healthv1.HealthCheckResponse{Status: healthv1.HealthCheckResponse_NOT_SERVING})
	return status.Error(codes.Unavailable, "toolgate is shutting down")
}

// A watchStream is a watch under another context.
type watchStream struct {
	healthv1.Health_WatchServer
	ctx context.Context
}

func (s watchStream) Context() context.Context { return s.ctx }
