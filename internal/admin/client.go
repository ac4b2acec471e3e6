package admin

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

// A Client calls the admin API.
type Client struct {
	http  *http.Client
	base  string // the URL that /api/ goes after
	token string
}

// NewClient takes a URL, a host:port or a unix:/path. If settings is not nil, the client uses TLS.
func NewClient(address, token string, settings *tls.Config) (*Client, error) {
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, TLSClientConfig: settings}
	base := strings.TrimRight(address, "/")
	if path, isSocket := strings.CutPrefix(address, "unix:"); isSocket {
		base = "localhost"
		transport.Proxy = nil
		transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", path)
		}
	}
	scheme := "http://"
	if settings != nil {
		scheme = "https://"
	}
	if !strings.Contains(base, "://") {
		base = scheme + base
	}
	if settings != nil && !strings.HasPrefix(base, scheme) {
		return nil, errors.New("--admin-ca and --admin-cert are for TLS; give --admin as https://")
	}
	client := &http.Client{
		Transport: transport,
		Timeout:   time.Minute,
		// A redirect would turn a POST into a GET, or lead to a proxy's own sign-in.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &Client{http: client, base: base, token: token}, nil
}

// Call makes a GET or, with a body, a POST to a path below /api/. If the API
// refuses, the error is a [*decision.Refusal].
func Call[T any](c *Client, path string, body []byte) (answer T, err error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequest(method, c.base+"/api/"+path, bytes.NewReader(body))
	if err != nil {
		return answer, fmt.Errorf("--admin: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.http.Do(request)
	if err != nil {
		return answer, fmt.Errorf("%w; is serve running with this --admin, and if it has TLS, are --admin-ca and --admin-cert right?", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return answer, failureOf(response)
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return answer, fmt.Errorf("the answer is not the admin API's (%w); check --admin", err)
	}
	return answer, nil
}

func failureOf(response *http.Response) error {
	var failure Failure
	err := json.NewDecoder(response.Body).Decode(&failure)
	if err != nil || failure.Error == "" {
		return fmt.Errorf("HTTP %d, and not from the admin API; check --admin, and whether it needs https://", response.StatusCode)
	}
	return refuse(response.StatusCode, "%s", failure.Error)
}
