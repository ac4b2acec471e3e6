package harness

import (
	"bufio"
	"cmp"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

// Client sends requests to one host:port, each on a new connection.
type Client struct{ Address string }

// Request is by default a POST of JSON to /v1/chat/completions over HTTP/1.1.
type Request struct {
	Method, Path, Host string
	Header             http.Header
	Body               string
	HTTP2              bool
	NoLength           bool // leaves out content-length; HTTP/1.1 then sends chunks
}

// Response has its body read.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// URL is the base URL for an SDK.
func (c Client) URL() string { return "http://" + c.Address }

// Send makes one request.
func (c Client) Send(t testing.TB, r Request) Response {
	t.Helper()
	response, hangUp := c.do(t, r)
	defer hangUp()
	return readResponse(t, response)
}

func (c Client) do(t testing.TB, r Request) (response *http.Response, hangUp func()) {
	t.Helper()
	url := c.URL() + cmp.Or(r.Path, "/v1/chat/completions")
	request, err := http.NewRequestWithContext(t.Context(), cmp.Or(r.Method, http.MethodPost), url, strings.NewReader(r.Body))
	must(t, err)
	request.Host = r.Host
	if r.Body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, r.Header)
	if r.NoLength {
		request.ContentLength = -1
		request.Body = io.NopCloser(strings.NewReader(r.Body))
	}

	transport := &http.Transport{Protocols: new(http.Protocols), DisableCompression: true}
	transport.Protocols.SetHTTP1(!r.HTTP2)
	transport.Protocols.SetUnencryptedHTTP2(r.HTTP2)
	response, err = (&http.Client{Transport: transport, Timeout: patience}).Do(request)
	must(t, err)
	return response, transport.CloseIdleConnections
}

// SendRaw writes HTTP/1.1 text as given, for what net/http would not send.
func (c Client) SendRaw(t testing.TB, text string) Response {
	t.Helper()
	conn, err := net.Dial("tcp", c.Address)
	must(t, err)
	defer func() { must(t, conn.Close()) }()
	must(t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = io.WriteString(conn, text)
	must(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(t, err)
	return readResponse(t, response)
}

// SendAndWait writes HTTP/1.1 text, and reads nothing until the test hangs up.
func (c Client) SendAndWait(t testing.TB, text string) (hangUp func()) {
	t.Helper()
	conn, err := net.Dial("tcp", c.Address)
	must(t, err)
	_, err = io.WriteString(conn, text)
	must(t, err)
	return func() { must(t, conn.Close()) }
}

func readResponse(t testing.TB, response *http.Response) Response {
	t.Helper()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	must(t, response.Body.Close())
	return Response{response.StatusCode, response.Header, string(body)}
}
