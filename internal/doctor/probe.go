package doctor

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/internal/probe"
)

// The sizes of the probes' bodies. The large one is a coding agent's turn.
const (
	smallBody = 256
	largeBody = 2 << 20
)

// A Target is a URL that agents use, and how they reach it.
type Target struct {
	URL    string
	Header http.Header
	Client *http.Client
	// MaxHold bounds how much of a pack's wait is tried.
	MaxHold time.Duration
}

// An answer is what came back for one probe.
type answer struct {
	sent        int // bytes of body
	status      int
	report      *probe.Report // nil if there is no sign of a check
	probeStatus probe.Status  // empty if there is no sign of ext_proc
	hasVerdict  bool          // toolgate was asked, even if there is no report
	isBlocked   bool

	isExtProcAlone bool
}

// probe sends one request with a body of size bytes.
func (t *Target) probe(ctx context.Context, size int) (answer, error) {
	return t.heldProbe(ctx, size, probe.Hold{})
}

// heldProbe is probe, with a request to the gate to take its time.
func (t *Target) heldProbe(ctx context.Context, size int, hold probe.Hold) (answer, error) {
	request, err := t.newProbe(ctx, size)
	if err != nil {
		return answer{}, withoutURL(err)
	}
	request.Header.Set(probe.Header, hold.Encode())
	client := *t.Client
	if client.Timeout > 0 {
		client.Timeout += hold.Check + hold.Response
	}
	// A redirect could turn into a GET, or carry credentials elsewhere.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if err != nil {
		return answer{}, withoutURL(err)
	}
	defer response.Body.Close()
	return readAnswer(response, size), nil
}

// newProbe makes a request that is harmless even if it reaches the upstream.
// Its method asks for no action, and its body is JSON that never ends.
func (t *Target) newProbe(ctx context.Context, size int) (*http.Request, error) {
	const opening = `["toolgate doctor`
	padded := opening + strings.Repeat(".", size)
	request, err := http.NewRequestWithContext(ctx, http.MethodOptions, t.URL, strings.NewReader(padded[:size]))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "toolgate-doctor")
	maps.Copy(request.Header, t.Header)
	request.Host = cmp.Or(t.Header.Get("Host"), request.Host)

	// The user's headers have no say in the type: as a form or as text, the body would be valid.
	request.Header.Del("Content-Encoding")
	request.Header.Del("Content-Type")
	if size > 0 {
		request.Header.Set("Content-Type", "application/json")
	}
	return request, nil
}

func readAnswer(response *http.Response, sent int) answer {
	report := response.Header.Get(probe.Header)
	for _, cookie := range response.Cookies() {
		if cookie.Name == probe.Cookie {
			report = cookie.Value
		}
	}
	verdict := response.Header.Get(headers.Prefix + "verdict")
	return answer{
		sent:        sent,
		status:      response.StatusCode,
		report:      probe.DecodeReport(report),
		probeStatus: probe.Status(response.Header.Get(probe.StatusHeader)),
		hasVerdict:  verdict != "",
		isBlocked:   verdict == "block",

		isExtProcAlone: response.Header.Get(probe.AloneHeader) != "",
	}
}

// withoutURL keeps a key in the query out of the message.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
