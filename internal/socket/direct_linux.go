//go:build (amd64 || arm64) && !purego

package socket

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// A plainConn is a TCP or Unix connection, less the methods that would copy past Read and Write.
type plainConn interface {
	net.Conn
	syscall.Conn
	CloseWrite() error
}

// A conn waits, times out and closes as its plainConn does.
type conn struct {
	plainConn
	raw     syscall.RawConn
	in, out transfer
}

// A transfer is the read or the write that is under way. It is kept with its connection, or each would allocate.
type transfer struct {
	mu    sync.Mutex
	data  []byte
	done  int
	errno syscall.Errno
	try   func(fd uintptr) (isOver bool)
}

// direct wraps the result of an accept or a dial.
func direct(accepted net.Conn, err error) (net.Conn, error) {
	plain, ok := accepted.(plainConn)
	if err != nil || !ok {
		return accepted, err
	}
	c := &conn{plainConn: plain}
	c.in.try = c.in.receive
	c.out.try = c.out.send
	c.raw, err = plain.SyscallConn()
	return c, err
}

func (c *conn) Read(p []byte) (int, error) {
	if len(p) == 0 {
		return c.plainConn.Read(p)
	}
	n, err := c.run(&c.in, "read", p, c.raw.Read)
	if n == 0 && err == nil {
		return 0, io.EOF
	}
	return n, err
}

func (c *conn) Write(p []byte) (int, error) { return c.run(&c.out, "write", p, c.raw.Write) }

type copyBuffer [64 << 10]byte

var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

// ReadFrom spares each body that net/http sends a buffer of its own.
func (c *conn) ReadFrom(from io.Reader) (int64, error) {
	buffer, _ := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buffer)
	return io.CopyBuffer(struct{ io.Writer }{c}, from, buffer[:])
}

// run words its errors as package net does, since net/http and gRPC look into them.
func (c *conn) run(t *transfer, op string, data []byte, wait func(func(uintptr) bool) error) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = data
	t.done = 0
	t.errno = 0
	err := wait(t.try)
	t.data = nil
	switch {
	case err != nil:
		err = errors.Unwrap(err)
	case t.errno != 0:
		err = os.NewSyscallError(op, t.errno)
	default:
		return t.done, nil
	}
	return t.done, &net.OpError{Op: op, Net: c.LocalAddr().Network(), Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: err}
}

func (t *transfer) receive(fd uintptr) (isOver bool) {
	t.call(syscall.SYS_RECVFROM, fd, 0)
	return t.errno != syscall.EAGAIN
}

func (t *transfer) send(fd uintptr) (isOver bool) {
	t.errno = 0
	for t.done < len(t.data) && t.errno == 0 {
		t.call(syscall.SYS_SENDTO, fd, syscall.MSG_NOSIGNAL)
	}
	return t.errno != syscall.EAGAIN
}

// call moves what it can of the data that is left. It never sleeps, so no signal interrupts it.
func (t *transfer) call(number, fd, flags uintptr) {
	left := t.data[t.done:]
	//nolint:gosec // The kernel needs the address.
	n, _, errno := syscall.RawSyscall6(number, fd, uintptr(unsafe.Pointer(&left[0])), uintptr(len(left)), flags|syscall.MSG_DONTWAIT, 0, 0)
	t.errno = errno
	if errno == 0 {
		t.done += int(n)
	}
}
