package soak_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// A way is one by which requests come to toolgate.
type way struct {
	name string
	send func(context.Context, request) answer
}

func (w way) event() string { return "allowed by way of " + w.name }

const stdioWay = "stdio"

// A reach says which ways a request may take.
type reach int

const (
	anyHTTP reach = iota
	editingHTTP
	notEditingHTTP
	stdioOnly
)

func (r request) by(reach reach) request {
	r.reach = reach
	return r
}

func httpWay(name, address string) way {
	return way{name, func(ctx context.Context, r request) answer {
		return exchange(ctx, http.MethodPost, "http://"+address+r.path, r.header, r.body)
	}}
}

// startWays puts both of Envoy's set-ups before both replicas.
func (r *rig) startWays(t *testing.T) {
	upstream := r.upstream.Listener.Addr().String()
	host, port, _ := strings.Cut(r.mortal.grpc, ":")
	endpoint := fmt.Sprintf("              - endpoint: {address: {socket_address: {address: %s, port_value: %s}}}\n", host, port)
	second := harness.Edit{Pattern: `( *)- endpoint:\n *# CHANGE: toolgate's --grpc`, With: endpoint + "${0}"}
	twoFilters := httpWay(string(harness.TwoFilters), harness.StartEnvoy(t, r.steady.grpc, upstream, second).Address)
	editing := []way{
		httpWay(string(harness.ExtProcAlone), harness.StartExtProcAlone(t, r.steady.grpc, upstream, second).Address),
		httpWay("the proxy of "+r.steady.name, r.steady.proxy),
		httpWay("the proxy of "+r.mortal.name, r.mortal.proxy),
	}
	r.ways = map[reach][]way{anyHTTP: append([]way{twoFilters}, editing...), editingHTTP: editing, notEditingHTTP: {twoFilters}}
	for _, gate := range r.stdio {
		r.ways[stdioOnly] = append(r.ways[stdioOnly], way{stdioWay, gate.send})
	}
}

// post takes the ways in turn, so that the copies of a call come by different ones.
func (s *soak) post(ctx context.Context, r request) answer {
	ways := s.ways[r.reach]
	way := ways[s.requests.Add(1)%int64(len(ways))]
	a := way.send(ctx, r)
	a.way = way.name
	if a.code() == "allow" {
		s.count(way.event())
	}
	s.wantNoSecret("a client, by way of "+way.name, fmt.Sprint(a.header, a.body))
	return a
}
