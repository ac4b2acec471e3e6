package socket

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"regexp"
	"testing"
	"time"
)

// pair returns the two ends of a connection. Only the near one is direct, if asked.
func pair(t *testing.T, isDirect bool) (near net.Conn, far *net.TCPConn) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if isDirect {
		listener = Listener{listener}
	}
	dialed, dialErr := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	near, err = listener.Accept()
	if err := errors.Join(dialErr, err); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = errors.Join(near.Close(), dialed.Close()) })
	far, _ = dialed.(*net.TCPConn)
	return near, far
}

func TestEveryByteArrivesInOrder(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	sizes := rand.New(rand.NewPCG(1, 2))
	sent := make([]byte, 24<<20) // more than the kernel buffers, so that writes must wait
	_, _ = random.Read(sent)
	near, far := pair(t, true)
	go func() {
		_, _ = io.Copy(far, far)
		_ = far.Close()
	}()
	go func() {
		for left := sent; len(left) > 0; {
			n, err := near.Write(left[:min(len(left), sizes.IntN(2<<sizes.IntN(23)))])
			if err != nil {
				t.Error(err)
				break
			}
			left = left[n:]
		}
		if half, ok := near.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	echoed, err := io.ReadAll(near)
	if err != nil || !bytes.Equal(echoed, sent) {
		t.Errorf("%d of %d bytes came back, with %v", len(echoed), len(sent), err)
	}
}

func TestFailuresAreThoseOfAPlainConnection(t *testing.T) {
	reset := func(_ net.Conn, far *net.TCPConn) { _ = errors.Join(far.SetLinger(0), far.Close()) }
	ports := regexp.MustCompile(`:\d+`)
	for name, fail := range map[string]func(near net.Conn, far *net.TCPConn){
		"reset":           reset,
		"closed":          func(near net.Conn, _ *net.TCPConn) { _ = near.Close() },
		"closed later":    func(near net.Conn, _ *net.TCPConn) { time.AfterFunc(5*time.Millisecond, func() { _ = near.Close() }) },
		"timed out":       func(near net.Conn, _ *net.TCPConn) { _ = near.SetDeadline(time.Unix(1, 0)) },
		"timed out later": func(near net.Conn, _ *net.TCPConn) { _ = near.SetDeadline(time.Now().Add(5 * time.Millisecond)) },
	} {
		outcome := func(isDirect bool) string {
			near, far := pair(t, isDirect)
			fail(near, far)
			_, readErr := near.Read(make([]byte, 1))
			_, writeErr := near.Write([]byte("x"))
			timeout, _ := errors.AsType[net.Error](readErr)
			return ports.ReplaceAllString(fmt.Sprint(readErr, writeErr, timeout.Timeout(), errors.Is(readErr, net.ErrClosed)), "")
		}
		if got, want := outcome(true), outcome(false); got != want {
			t.Errorf("%s: %s, want %s", name, got, want)
		}
	}
}
