//go:build !linux || !(amd64 || arm64) || purego

package socket

import "net"

// direct leaves a connection as it is.
func direct(conn net.Conn, err error) (net.Conn, error) { return conn, err }
