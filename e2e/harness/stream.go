package harness

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

// Stream is a response whose body is still coming.
type Stream struct {
	Response
	Trailer http.Header // once Rest has returned
	t       testing.TB
	source  *http.Response
}

// Open makes one request, and returns when the response's headers have come.
func (c Client) Open(t testing.TB, r Request) *Stream {
	t.Helper()
	source, hangUp := c.do(t, r) //nolint:bodyclose // Closed when the test ends.
	s := &Stream{Response: Response{Status: source.StatusCode, Header: source.Header}, t: t, source: source}
	t.Cleanup(hangUp)
	t.Cleanup(s.Close)
	return s
}

// Await reads on until Body holds the text.
func (s *Stream) Await(text string) {
	s.t.Helper()
	var buffer [4096]byte
	for !strings.Contains(s.Body, text) {
		n, err := s.source.Body.Read(buffer[:])
		s.Body += string(buffer[:n])
		if err != nil && !strings.Contains(s.Body, text) {
			s.t.Fatalf("%v before %q came, after: %s", err, text, s.Body)
		}
	}
}

// Rest adds all that is left to Body. It returns an error if the response was cut off.
func (s *Stream) Rest() error {
	rest, err := io.ReadAll(s.source.Body)
	s.Body += string(rest)
	s.Trailer = s.source.Trailer
	return err
}

// Close hangs up.
func (s *Stream) Close() { _ = s.source.Body.Close() }
