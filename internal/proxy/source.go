package proxy

import (
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// A source reads a request's body from its client, and gives up on one that stalls.
type source struct {
	request *http.Request
	client  *client
	// progress, if set, is called whenever bytes have come.
	progress func()

	read       int64
	pacedSince time.Time // zero unless the client must keep up minRate
	pacedFrom  int64

	ended   atomic.Bool
	failure atomic.Pointer[error]
}

// pace has the client keep up minRate from now on.
func (s *source) pace() {
	s.pacedSince = time.Now()
	s.pacedFrom = s.read
}

// stream is for a body that goes on as it comes, even while the response does.
func (s *source) stream() {
	s.pacedSince = time.Time{}
	_ = s.client.control.EnableFullDuplex() // a server's own writer always can
}

func (s *source) Read(p []byte) (int, error) {
	if s.ended.Load() {
		return 0, io.EOF
	}
	if !s.client.setReadDeadline(s.deadline()) {
		return 0, http.ErrBodyReadAfterClose
	}
	n, err := s.request.Body.Read(p)
	s.read += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		s.failure.Store(&err)
		return n, err
	}
	s.client.setReadDeadline(time.Time{})
	s.ended.Store(err != nil || s.read == s.request.ContentLength)
	if s.progress != nil {
		s.progress()
	}
	return n, err
}

func (s *source) deadline() time.Time {
	from := time.Now()
	if !s.pacedSince.IsZero() {
		earned := time.Duration(s.read-s.pacedFrom) * time.Second / minRate
		if due := s.pacedSince.Add(earned); due.Before(from) {
			from = due
		}
	}
	return from.Add(s.client.timeout)
}

// err is why the body did not come whole, or nil.
func (s *source) err() error {
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}
