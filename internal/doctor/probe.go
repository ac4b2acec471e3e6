package doctor

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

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
}

// An answer is what came back for one probe.
type answer struct {
	sent    int // bytes of body
	status  int
	report  *probe.Report // nil if there is no sign of a check
	sight   probe.Status  // empty if there is none of ext_proc
	checked bool          // it has a verdict, even if no report
	blocked bool
}

// probe must be harmless even if it reaches the upstream. So its method is one
// that asks for no action, and its body is JSON that never ends.
func (t *Target) probe(ctx context.Context, size int) (answer, error) {
	const opening = `["toolgate doctor`
	body := (opening + strings.Repeat(".", size))[:size]
	request, err := http.NewRequestWithContext(ctx, http.MethodOptions, t.URL, strings.NewReader(body))
	if err != nil {
		return answer{}, withoutURL(err)
	}
	request.Header.Set("User-Agent", "toolgate-doctor")
	if size > 0 {
		request.Header.Set("Content-Type", "application/json")
	}
	for name, values := range t.Header {
		request.Header[name] = values
	}
	request.Header.Set(probe.Header, "1")
	request.Host = cmp.Or(t.Header.Get("Host"), request.Host)

	client := *t.Client
	// A redirect could turn into a GET, or carry credentials elsewhere.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if err != nil {
		return answer{}, withoutURL(err)
	}
	defer response.Body.Close()
	report := response.Header.Get(probe.Header)
	verdict := response.Header.Get(headers.Prefix + "verdict")
	for _, cookie := range response.Cookies() {
		if cookie.Name == probe.Cookie {
			report = cookie.Value
		}
	}
	return answer{
		sent: size, status: response.StatusCode, checked: verdict != "", blocked: verdict == "block",
		report: probe.DecodeReport(report), sight: probe.Status(response.Header.Get(probe.StatusHeader)),
	}, nil
}

// withoutURL keeps a key in the query out of the message.
func withoutURL(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err
	}
	return err
}
