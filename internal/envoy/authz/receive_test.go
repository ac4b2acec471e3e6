package authz_test

import (
	"context"
	"net"
	"strings"
	"testing"
	"time"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/envoy/authz"
	"toolgate.example/toolgate/internal/pack"
)

func serve(t *testing.T, options ...grpc.ServerOption) (*engine.Engine, func(body, p string, options ...grpc.CallOption) *authv3.CheckResponse) {
	packs, err := pack.Load("../../../examples/quickstart/pack.yaml")
	must(err)
	gate, err := engine.New(packs, engine.Options{MaxBody: 4 << 20, MaxInFlight: 4 << 20})
	must(err)
	server := grpc.NewServer(append(authz.ServerOptions(), options...)...)
	authz.NewServer(gate).Register(server)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	connection, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(err)
	t.Cleanup(func() { must(connection.Close()) })
	return gate, func(body, p string, options ...grpc.CallOption) *authv3.CheckResponse {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), 6*time.Second)
		defer cancel()
		answer, err := authv3.NewAuthorizationClient(connection).Check(ctx, &authv3.CheckRequest{Attributes: &authv3.AttributeContext{
			Request:           &authv3.AttributeContext_Request{Http: &httpRequest{Path: "/v1/messages", Size: int64(len(body)), Body: body}},
			ContextExtensions: map[string]string{"pack": p},
		}}, options...)
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}
}

func offering(tool string, size int) string {
	return `{"system":"` + strings.Repeat("a", size) + `","tools":[{"name":"` + tool + `"}]}`
}

func TestEveryWayOfReceivingGivesOneVerdict(t *testing.T) {
	_, plain := serve(t)
	_, intercepted := serve(t, grpc.UnaryInterceptor(func(ctx context.Context, check any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
		return next(ctx, check)
	}))
	for _, size := range []int{0, 20 << 10, 1 << 20, 3 << 20, 13 << 20} {
		for tool, want := range map[string]string{"get_weather": "allow", "shell": "undeclared_tool"} {
			if size > 4<<20 {
				want = "too_large"
			}
			body := offering(tool, size)
			for way, answer := range []*authv3.CheckResponse{plain(body, ""), plain(body, "", grpc.UseCompressor(gzip.Name)), intercepted(body, "")} {
				if got := codeOf(answer); got != want || answer.GetStatus() == nil {
					t.Errorf("%s in %d bytes, way %d: got %s", tool, size, way, got)
				}
			}
		}
	}
}

func TestWithNoRoomALargeBodyIsRefusedInItsProtocol(t *testing.T) {
	gate, check := serve(t)
	room := gate.Limiter().Reserve()
	room.Resize(t.Context(), 4<<20)
	if got := codeOf(check(offering("get_weather", 64<<10), "")); got != "allow" {
		t.Errorf("a small body got %s", got)
	}
	large := offering("get_weather", 1<<20)
	if answer := check(large, ""); codeOf(answer) != "overloaded" || !strings.HasPrefix(answer.GetDeniedResponse().GetBody(), `{"type":"error"`) {
		t.Errorf("got %v", answer)
	}
	if got := codeOf(check(offering("get_weather", 13<<20), "other")); got != "no_pack" {
		t.Errorf("the pack that is named after a dropped body was not seen: %s", got)
	}
	room.Release()
	if codeOf(check(large, "")) != "allow" {
		t.Error("service did not resume")
	}
}
