package extauthz_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"net"
	"slices"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"toolgate.example/toolgate/extauthz"
	"toolgate.example/toolgate/policy"
)

func Example() {
	packs, err := policy.Load("../examples/quickstart/pack.yaml")
	must(err)
	engine, err := policy.NewEngine(packs, policy.Options{})
	must(err)

	server := grpc.NewServer(extauthz.ServerOptions()...)
	gate := extauthz.NewServer(engine)
	gate.Register(server)        // for requests
	gate.RegisterExtProc(server) // for responses
	fmt.Println(slices.Sorted(maps.Keys(server.GetServiceInfo())))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	go func() { must(server.Serve(listener)) }()
	defer server.Stop()

	// What Envoy does for each request:
	connection, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(err)
	defer connection.Close()
	answer, err := authv3.NewAuthorizationClient(connection).Check(context.Background(), &authv3.CheckRequest{
		Attributes: &authv3.AttributeContext{Request: &authv3.AttributeContext_Request{
			Http: &authv3.AttributeContext_HttpRequest{Path: "/v1/messages", Body: `{"tools": [{"name": "shell"}]}`},
		}},
	})
	must(err)
	fmt.Println(answer.GetDeniedResponse().GetStatus().GetCode())
	// Output:
	// [envoy.service.auth.v3.Authorization envoy.service.ext_proc.v3.ExternalProcessor]
	// Forbidden
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
