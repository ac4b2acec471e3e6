package server

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpapi"
	"toolgate.example/toolgate/internal/proxy"
)

// abortTime is how long checks that were cut get to record what became of their calls.
const abortTime = 3 * time.Second

// Config says where to listen. An empty address is off.
type Config struct {
	GRPC, HTTP string
	Admin      net.Listener // open already, or nil
	TLS        *TLS
	Console    admin.Config
	Metrics    http.Handler
	Notices    io.Writer // learns each address once it is open, and warnings

	ProxyListener net.Listener // open already, or nil
	Proxy         proxy.Config

	DrainDelay   time.Duration // for which service goes on once readiness is false
	DrainTimeout time.Duration // for what is in flight after that
}

// A service answers on one listener.
type service struct {
	serve func() error
	drain func() // takes nothing new, and returns when all else has ended
	cut   func() // ends that now
}

// Run serves until ctx ends or a listener fails, and then drains.
func Run(ctx context.Context, e *engine.Engine, config Config) error {
	ready, unready := context.WithCancel(ctx)
	defer unready()
	listeners, err := config.listen()
	if err != nil {
		return err
	}
	var services []service
	if listener := listeners["grpc"]; listener != nil {
		services = append(services, grpcService(ready, listener, e, config.Notices))
	}
	if listener := listeners["http"]; listener != nil {
		handler := httpapi.NewHandler(e, config.Metrics, func() bool { return ready.Err() == nil })
		services = append(services, httpService(listener, config.TLS.onlyProbesUncertified(handler)))
	}
	if listener := listeners["admin"]; listener != nil {
		services = append(services, httpService(listener, admin.NewHandler(e, config.Console)))
	}
	if listener := listeners["proxy"]; listener != nil {
		services = append(services, proxyService(listener, e, config.Proxy))
	}
	failed := make(chan error, len(services))
	for _, s := range services {
		go func() { failed <- s.serve() }()
	}
	select {
	case err = <-failed:
		unready()
	case <-ready.Done():
		time.Sleep(config.DrainDelay)
	}
	config.drain(services)
	return err
}

// listen opens all the listeners or none, and gives them by their names.
func (c *Config) listen() (map[string]net.Listener, error) {
	listeners := map[string]net.Listener{"admin": c.Admin, "proxy": c.ProxyListener}
	for _, wanted := range []struct{ flag, address string }{{"grpc", c.GRPC}, {"http", c.HTTP}} {
		if wanted.address == "" {
			continue
		}
		listener, err := Listen(wanted.flag, wanted.address)
		if err != nil {
			if first := listeners["grpc"]; first != nil {
				_ = first.Close()
			}
			return nil, err
		}
		listeners[wanted.flag] = listener
	}
	for _, flag := range Listeners {
		if listener := listeners[flag]; listener != nil {
			fmt.Fprintf(c.Notices, "toolgate: %s listening on %s\n", flag, addressOf(listener))
			listeners[flag] = c.TLS.secure(flag, listener)
		}
	}
	return listeners, nil
}

func (c *Config) drain(services []service) {
	var draining sync.WaitGroup
	for _, s := range services {
		draining.Go(s.drain)
	}
	drained := make(chan struct{})
	go func() {
		draining.Wait()
		close(drained)
	}()
	select {
	case <-drained:
		return
	case <-time.After(c.DrainTimeout):
	}
	for _, s := range services {
		s.cut()
	}
	fmt.Fprintf(c.Notices, "toolgate: cut what was still open after %v; --drain-timeout allows longer\n", c.DrainTimeout)
	select {
	case <-drained:
	case <-time.After(abortTime):
	}
}
