// Package server runs toolgate's listeners.
package server

import (
	"context"
	"fmt"
	"io"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"toolgate.example/toolgate/extauthz"
	"toolgate.example/toolgate/policy"
)

// drainTime is how long checks in flight get to finish at shutdown.
const drainTime = 10 * time.Second

// Config says where to listen.
type Config struct {
	GRPC    string
	Notices io.Writer // learns each address once it is open
}

// Run serves until ctx ends or a listener fails.
func Run(ctx context.Context, engine *policy.Engine, config Config) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", config.GRPC)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --grpc", err)
	}
	server := grpc.NewServer(extauthz.ServerOptions()...)
	extauthz.NewServer(engine).Register(server)
	status := health.NewServer()
	status.SetServingStatus("envoy.service.auth.v3.Authorization", grpc_health_v1.HealthCheckResponse_SERVING)
	grpc_health_v1.RegisterHealthServer(server, status)

	fmt.Fprintf(config.Notices, "toolgate: grpc listening on %s\n", listener.Addr())
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	status.Shutdown()
	defer time.AfterFunc(drainTime, server.Stop).Stop()
	server.GracefulStop()
	return nil
}
