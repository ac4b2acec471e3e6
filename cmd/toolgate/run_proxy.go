package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/agents"
	"toolgate.example/toolgate/internal/proxy"
)

// runDrainTimeout is for the last decisions to be logged. The command has ended, so nobody waits for a response.
const runDrainTimeout = 2 * time.Second

// serveRoutes serves a proxy on each route's port, until stop is called.
func serveRoutes(l *local, routes []agents.Route, summary *runSummary) (stop func(), err error) {
	servers := make([]*http.Server, len(routes))
	for i, route := range routes {
		handler, err := routeHandler(l, route, summary)
		if err != nil {
			return nil, err
		}
		servers[i] = &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	}
	for i, server := range servers {
		go func() {
			if err := server.Serve(routes[i].Listener); !errors.Is(err, http.ErrServerClosed) {
				log.Printf("toolgate: %v", err)
			}
		}()
	}
	return func() { stopServers(servers) }, nil
}

func stopServers(servers []*http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), runDrainTimeout)
	defer cancel()
	var stopping sync.WaitGroup
	for _, server := range servers {
		stopping.Go(func() {
			if server.Shutdown(ctx) != nil {
				server.Close()
			}
		})
	}
	stopping.Wait()
}

func routeHandler(l *local, route agents.Route, summary *runSummary) (http.HandlerFunc, error) {
	if route.Upstream == nil {
		return func(w http.ResponseWriter, _ *http.Request) {
			summary.countRequest()
			summary.addStop(route.Refusal)
			http.Error(w, route.Refusal, http.StatusBadRequest)
		}, nil
	}
	usual, err := proxyTo(l, route, route.Upstream)
	if err != nil {
		return nil, err
	}
	signedIn := usual
	if route.SignedIn != nil {
		signedIn, err = proxyTo(l, route, route.SignedIn)
	}
	return func(w http.ResponseWriter, r *http.Request) {
		summary.countRequest()
		// Codex tries this at each start, and on 426 goes on over HTTP. Nothing was stopped.
		triesWebSocket := strings.EqualFold(r.Header.Get("Upgrade"), "websocket") && strings.HasSuffix(r.URL.Path, "/responses")
		switch {
		case triesWebSocket:
			http.Error(w, "toolgate cannot read a WebSocket; use HTTP", http.StatusUpgradeRequired)
		case r.Header.Get(agents.SignedInHeader) != "":
			signedIn.ServeHTTP(w, r)
		default:
			usual.ServeHTTP(w, r)
		}
	}, err
}

// proxyTo forwards what lies under the route's path, and nothing else.
func proxyTo(l *local, route agents.Route, target *url.URL) (*proxy.Handler, error) {
	upstreams, err := proxy.ParseUpstreams([]string{route.Upstream.EscapedPath() + "=" + target.String()})
	if err != nil {
		return nil, fmt.Errorf("the base URL at %s: %w", escaped(target.Host), err)
	}
	return proxy.New(l.Engine, proxy.Config{Upstreams: upstreams, Caller: l.Caller, OwnTools: true}), nil
}
