package server

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"toolgate.example/toolgate/internal/socket"
)

// Listeners are the names of the listeners. Each but the proxy's is also that of its flag.
var Listeners = []string{"grpc", "http", "admin", "proxy"}

// Listen opens the address that a flag gave: host:port, or unix:/path.
func Listen(flag, address string) (listener net.Listener, err error) {
	path, isSocket := strings.CutPrefix(address, "unix:")
	if isSocket {
		listener, err = listenUnix(path)
	} else {
		listener, err = net.Listen("tcp", address)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --%s", err, flag)
	}
	return socket.Listener{Listener: listener}, nil
}

func listenUnix(path string) (net.Listener, error) {
	if path == "" || path[0] == '@' { // an abstract socket has no permissions
		return nil, errors.New("a socket needs a file's path, as in unix:/run/toolgate/grpc.sock")
	}
	if err := removeStale(path); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o660); err != nil { //nolint:gosec // a proxy beside us is another user of our group
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// removeStale removes only a socket that a process left behind when it died.
func removeStale(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return nil //nolint:nilerr // if it is not just missing, listening says why
	}
	if info.Mode().Type() != os.ModeSocket {
		return fmt.Errorf("%s exists and is not a socket", path)
	}
	conn, err := net.DialTimeout("unix", path, time.Second)
	if errors.Is(err, syscall.ECONNREFUSED) {
		return os.Remove(path)
	}
	if err != nil {
		return fmt.Errorf("%s may be in use: %w", path, err)
	}
	_ = conn.Close()
	return fmt.Errorf("%s is in use by a running server", path)
}

// addressOf is a listener's address, in the form that Listen takes.
func addressOf(listener net.Listener) string {
	address := listener.Addr()
	if address.Network() == "unix" {
		return "unix:" + address.String()
	}
	return address.String()
}
