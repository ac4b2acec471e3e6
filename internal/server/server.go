// Package server runs toolgate's listeners.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"

	"toolgate.example/toolgate/extauthz"
	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/extproc"
	"toolgate.example/toolgate/internal/httpapi"
	"toolgate.example/toolgate/policy"
)

// drainTime is how long checks and responses in flight get to finish at shutdown.
const drainTime = 10 * time.Second

// Config says where to listen. An empty address is off.
type Config struct {
	GRPC, HTTP string
	Admin      net.Listener // open already, or nil
	Console    admin.Config
	Metrics    http.Handler
	Notices    io.Writer // learns each address once it is open, and warnings
}

// A service answers on one listener.
type service struct {
	flag, address string
	serve         func(net.Listener) error
	drain         func()
}

// Listen opens the address that a flag gave.
func Listen(flag, address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --%s", err, flag)
	}
	return listener, nil
}

// Run serves until ctx ends or a listener fails.
func Run(ctx context.Context, engine *policy.Engine, config Config) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	services := []service{
		grpcService(config.GRPC, engine, config.Notices),
		httpService("http", config.HTTP, httpapi.NewHandler(engine, config.Metrics, func() bool { return ctx.Err() == nil })),
	}
	if config.Admin != nil {
		services = append(services, httpService("admin", config.Admin.Addr().String(), admin.NewHandler(engine, config.Console)))
	}
	for _, s := range services {
		if s.address == "" {
			continue
		}
		listener := config.Admin
		if s.flag != "admin" {
			var err error
			if listener, err = Listen(s.flag, s.address); err != nil {
				return err
			}
		}
		fmt.Fprintf(config.Notices, "toolgate: %s listening on %s\n", s.flag, listener.Addr())
		group.Go(func() error {
			if err := s.serve(listener); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, grpc.ErrServerStopped) {
				return err
			}
			return nil
		})
		group.Go(func() error {
			<-ctx.Done()
			s.drain()
			return nil
		})
	}
	return group.Wait()
}

func grpcService(address string, engine *policy.Engine, notices io.Writer) service {
	server := grpc.NewServer(append(extauthz.ServerOptions(),
		grpc.ReadBufferSize(256<<10),
		grpc.NumStreamWorkers(64), // a new goroutine would grow its stack again for each check
	)...)
	requests, responses := extauthz.NewServer(engine), extproc.NewServer(engine)
	requests.AwaitResponse = warnUnseen(notices, responses.Used)
	requests.Register(server)
	responses.Register(server)
	status := health.NewServer()
	for name := range server.GetServiceInfo() {
		status.SetServingStatus(name, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(server, status)
	return service{"grpc", address, server.Serve, func() {
		status.Shutdown()
		defer time.AfterFunc(drainTime, server.Stop).Stop()
		server.GracefulStop()
	}}
}

func httpService(flag, address string, handler http.Handler) service {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, IdleTimeout: 10 * time.Minute}
	return service{flag, address, server.Serve, func() {
		ctx, cancel := context.WithTimeout(context.Background(), drainTime)
		defer cancel()
		_ = server.Shutdown(ctx) // what is left then ends with the process
	}}
}
