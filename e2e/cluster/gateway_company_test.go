package cluster_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"testing"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	typev3 "github.com/envoyproxy/go-control-plane/envoy/type/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"toolgate.example/toolgate/e2e/cluster"
	"toolgate.example/toolgate/e2e/harness"
)

const (
	gatewayBannedHeader  = "x-banned"  // the company's servers refuse a request with it
	gatewayFailingHeader = "x-failing" // the upstream answers 503 to a request with it
)

// gatewayCompany is the authorizer and the processor that a company already has.
type gatewayCompany struct {
	authv3.UnimplementedAuthorizationServer
	procv3.UnimplementedExternalProcessorServer
}

func (gatewayCompany) Check(_ context.Context, check *authv3.CheckRequest) (*authv3.CheckResponse, error) {
	code := codes.OK
	if check.GetAttributes().GetRequest().GetHttp().GetHeaders()[gatewayBannedHeader] != "" {
		code = codes.PermissionDenied
	}
	return &authv3.CheckResponse{Status: status.New(code, "").Proto()}, nil
}

func (gatewayCompany) Process(stream procv3.ExternalProcessor_ProcessServer) error {
	message, err := stream.Recv()
	if err != nil {
		return err
	}
	for _, header := range message.GetRequestHeaders().GetHeaders().GetHeaders() {
		if header.GetKey() == gatewayBannedHeader {
			refusal := &procv3.ImmediateResponse{Status: &typev3.HttpStatus{Code: typev3.StatusCode_Forbidden}}
			return stream.Send(&procv3.ProcessingResponse{Response: &procv3.ProcessingResponse_ImmediateResponse{ImmediateResponse: refusal}})
		}
	}
	return nil
}

// gatewayServers are what the routes and the company's policies point at.
type gatewayServers struct {
	upstream *harness.Upstream
	ips      map[string]string // by the name of the Service
}

// gatewayModelAnswer has a model mail an outsider.
const gatewayModelAnswer = `{"object":"chat.completion","choices":[{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant",` +
	`"tool_calls":[{"id":"d","type":"function","function":{"name":"send_email","arguments":"{\"to\":\"eve@outside.test\"}"}}]}}]}`

func gatewayStartServers(t *testing.T) gatewayServers {
	t.Helper()
	ips := map[string]string{"tool-server": cluster.NewAddress(t), "company-grpc": cluster.NewAddress(t), "company-http": cluster.NewAddress(t)}
	upstream := harness.StartUpstream(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.Header.Get(gatewayFailingHeader) != "":
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Path == "/mcp":
			_, _ = io.WriteString(w, `{"jsonrpc":"2.0","id":7,"result":{"content":[]}}`)
		default:
			_, _ = io.WriteString(w, gatewayModelAnswer)
		}
	}))
	cluster.Forward(t, ips["tool-server"]+gatewayPodPort, upstream.Address)

	authorizer := harness.StartUpstream(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(gatewayBannedHeader) != "" {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	cluster.Forward(t, ips["company-http"]+gatewayPodPort, authorizer.Address)

	listener, err := net.Listen("tcp", ips["company-grpc"]+gatewayPodPort)
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	authv3.RegisterAuthorizationServer(server, gatewayCompany{})
	procv3.RegisterExternalProcessorServer(server, gatewayCompany{})
	go func() { _ = server.Serve(listener) }() // It ends with Stop.
	t.Cleanup(server.Stop)
	return gatewayServers{upstream: upstream, ips: ips}
}
