package learn

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/protocol/mcp"
)

// A tap sends the MCP client's requests, and keeps the answers as they came.
// A pin covers every byte of a definition, and the client drops what it does not know.
type tap struct {
	target        *url.URL
	header        http.Header
	declaresTasks bool

	mu     sync.Mutex
	bodies []*tappedBody
	size   int
	status int // of the last answer to a POST
}

func (t *tap) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.URL = t.target
	request.Host = t.header.Get("Host")
	if user := t.target.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	maps.Copy(request.Header, t.header)
	if t.declaresTasks {
		if err := declareTasks(request); err != nil {
			return nil, err
		}
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if request.Method == http.MethodPost {
		t.status = response.StatusCode
	}
	body := &tappedBody{ReadCloser: response.Body, tap: t}
	response.Body = body
	t.bodies = append(t.bodies, body)
	return response, nil
}

var errTooMuch = errors.New("its answers come to over 32 MiB")

// A tappedBody keeps a copy of what is read from it.
type tappedBody struct {
	io.ReadCloser
	tap  *tap
	kept strings.Builder
}

func (b *tappedBody) Read(buffer []byte) (int, error) {
	n, err := b.ReadCloser.Read(buffer)
	b.tap.mu.Lock()
	defer b.tap.mu.Unlock()
	b.tap.size += n
	if b.tap.size > engine.DefaultMaxBody {
		return 0, errTooMuch
	}
	b.kept.Write(buffer[:n])
	return n, err
}

// takeListing returns the page that has come since the last one was taken.
func (t *tap) takeListing() (*mcp.Message, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var answers []string
	for _, body := range t.bodies {
		texts := events(body.kept.String())
		if len(texts) == 0 {
			texts = []string{body.kept.String()}
		}
		answers = append(answers, texts...)
	}
	t.bodies = nil
	return listingAmong(answers)
}

// A listingSource has the pages of tools as the server sent them.
type listingSource interface {
	takeListing() (*mcp.Message, error)
}

func listingAmong(answers []string) (*mcp.Message, error) {
	problem := "its answer has no list of tools"
	for _, text := range answers {
		messages, _, err := mcp.ReadMessages(text)
		if err != nil {
			problem = err.Error()
		} else if len(messages) == 1 && messages[0].Tools.Present() {
			return &messages[0], nil
		}
	}
	return nil, errors.New(problem)
}

// cure is what to do about the server's last status.
func (t *tap) cure() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.status == http.StatusUnauthorized || t.status == http.StatusForbidden:
		return "; give credentials with --header 'Authorization: Bearer …'"
	case t.status == http.StatusNotFound || t.status == http.StatusMethodNotAllowed:
		return "; give the URL of its Streamable HTTP endpoint, which often ends in /mcp"
	case t.status/100 == 3:
		return "; redirects are not followed, so give the final URL"
	default:
		return ""
	}
}
