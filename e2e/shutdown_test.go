package e2e_test

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"toolgate.example/toolgate/e2e/harness"
)

// drainingGate has a stream open, whose call is held until resume is closed.
func drainingGate(t *testing.T, resume chan struct{}, flags []string, edits ...harness.Edit) (*harness.Gate, *harness.Stream) {
	t.Helper()
	gate := harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, proposalPack), Flags: flags}, pausing(resume), edits...)
	stream := gate.Proxy.Open(t, askFor(declared))
	stream.Await(textDelta("Hello"))
	return gate, stream
}

// watchHealth returns what waits for the next status.
func watchHealth(t *testing.T, address string) func(want healthv1.HealthCheckResponse_ServingStatus) {
	t.Helper()
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	wantNoErrors(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	watch, err := healthv1.NewHealthClient(conn).Watch(t.Context(), &healthv1.HealthCheckRequest{})
	wantNoErrors(t, err)
	return func(want healthv1.HealthCheckResponse_ServingStatus) {
		t.Helper()
		if got, err := watch.Recv(); got.GetStatus() != want {
			t.Fatalf("health is %v (%v), want %v", got, err, want)
		}
	}
}

func TestShutdownLetsAStreamFinish(t *testing.T) {
	t.Parallel()
	resume := make(chan struct{})
	gate, stream := drainingGate(t, resume, []string{"--drain-timeout", "1h"})
	gate.Toolgate.Terminate()
	harness.Eventually(t, "toolgate to stop taking checks", func() bool {
		return gate.Proxy.Send(t, request{Body: "{"}).Status == http.StatusServiceUnavailable
	})
	close(resume)
	wantBody(t, wholeStream(t, stream), http.StatusOK, textDelta("Hello")+openCall(declared)+closeCall)
	if status := gate.Toolgate.Wait(); status != 0 {
		t.Errorf("serve exited with %d", status)
	}
}

func TestShutdownCutsAStreamThatOutlastsIt(t *testing.T) {
	t.Parallel()
	harness.InEachMode(t, func(t *testing.T, edits ...harness.Edit) {
		resume := make(chan struct{})
		gate, stream := drainingGate(t, resume, []string{"--drain-timeout", "50ms"}, edits...)
		if status := gate.Toolgate.Stop(); status != 0 {
			t.Errorf("serve exited with %d", status)
		}
		harness.WantMentions(t, gate.Toolgate.Stderr(), "cut what was still open")
		close(resume) // after a clean close, Envoy would pass the rest
		wantCutOff(t, stream)
	})
}

func TestShutdownServesWhileUnreadyUntilASecondSignal(t *testing.T) {
	t.Parallel()
	flags := []string{"--http", "127.0.0.1:0", "--drain-delay", "1h"}
	gate := harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, weatherPack), Flags: flags}, nil)
	next := watchHealth(t, gate.Toolgate.GRPC)
	next(healthv1.HealthCheckResponse_SERVING)
	gate.Toolgate.Terminate()
	next(healthv1.HealthCheckResponse_NOT_SERVING)
	probes := harness.Client{Address: gate.Toolgate.Address("http")}
	wantBody(t, probes.Send(t, request{Method: http.MethodGet, Path: "/readyz"}), http.StatusServiceUnavailable, "shutting down\n")
	wantBody(t, probes.Send(t, request{Method: http.MethodGet, Path: "/healthz"}), http.StatusOK, "ok\n")
	judges(t, gate, plainOffer)
	if status := gate.Toolgate.Stop(); status != 2 {
		t.Errorf("serve exited with %d", status)
	}
}

func TestShutdownWaitsForNoWatchOrIdleConnection(t *testing.T) {
	t.Parallel()
	// Under the five seconds for which net/http would wait.
	flags := []string{"--http", "127.0.0.1:0", "--drain-timeout", "4s"}
	toolgate := harness.StartToolgate(t, harness.Serve{Pack: harness.WritePack(t, weatherPack), Flags: flags})
	for _, listener := range []string{"grpc", "http"} {
		silent, err := net.Dial("tcp", toolgate.Address(listener))
		wantNoErrors(t, err)
		defer silent.Close()
	}
	// Once these are answered, the connections before them have been accepted.
	harness.Client{Address: toolgate.Address("http")}.Open(t, request{Method: http.MethodGet, Path: "/readyz"})
	next := watchHealth(t, toolgate.GRPC)
	next(healthv1.HealthCheckResponse_SERVING)
	if status := toolgate.Stop(); status != 0 || strings.Contains(toolgate.Stderr(), "cut what") {
		t.Errorf("serve exited with %d, or waited to the end", status)
	}
	next(healthv1.HealthCheckResponse_NOT_SERVING)
}
