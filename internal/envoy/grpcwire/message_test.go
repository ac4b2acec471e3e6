package grpcwire

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

// invoke sends one message to a real gRPC server, and returns the handler's error.
func invoke(t *testing.T, message proto.Message, handler func(context.Context) error) error {
	t.Helper()
	answer := func(_ any, stream grpc.ServerStream) error {
		if err := handler(stream.Context()); err != nil {
			return err
		}
		return stream.SendMsg(&emptypb.Empty{})
	}
	server := grpc.NewServer(grpc.UnknownServiceHandler(answer))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	connection, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	return connection.Invoke(t.Context(), "/test.Service/Method", message, &emptypb.Empty{})
}

// The largest is over gRPC's own limit, so only a read in place can receive it.
func TestGRPCShowsASizeBeforeItsMessage(t *testing.T) {
	for _, size := range []int{0, 100, piece, 5*piece + 1} {
		sent := wrapperspb.Bytes(bytes.Repeat([]byte("abcdefg"), size/7))
		want, _ := proto.Marshal(sent)
		err := invoke(t, sent, func(ctx context.Context) error {
			message, err := Next(ctx)
			if err != nil {
				return err
			}
			if message.Left != len(want) {
				return errors.New("the size is wrong")
			}
			got, err := message.All()
			defer got.Free()
			if err == nil && !bytes.Equal(got.ReadOnlyData(), want) {
				return errors.New("the bytes are wrong")
			}
			return err
		})
		if err != nil {
			t.Errorf("%d bytes cannot be read in place, so memory has no bound; adapt transport to this version of gRPC: %v", size, err)
		}
	}
}

// publicOnly is a transport stream without gRPC's internal methods.
type publicOnly struct{ grpc.ServerTransportStream }

func TestAnUnknownTransportIsReportedOnce(t *testing.T) {
	var log strings.Builder
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, nil)))
	warnOfTransport = sync.Once{}
	ctx := grpc.NewContextWithServerTransportStream(t.Context(), publicOnly{})
	for range 3 {
		if _, err := Next(ctx); !errors.Is(err, ErrOpaque) {
			t.Fatalf("got %v", err)
		}
	}
	if strings.Count(log.String(), "--max-in-flight does not bound") != 1 {
		t.Errorf("the log has %q", log.String())
	}
}
