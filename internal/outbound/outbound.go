// Package outbound makes the requests that a pack asks for.
package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const maxAnswer = 1 << 20

// A redirect could carry a secret to another host, so none is followed.
var client = &http.Client{
	Transport:     &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 90 * time.Second},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Fetch returns the body of a 2xx answer. Its errors may be shown to callers:
// none quotes the address, which can hold a key, or the answer.
func Fetch(ctx context.Context, method, address string, header http.Header, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, errors.New("its address is not a URL")
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return nil, cause(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return nil, &StatusError{Status: response.StatusCode, RetryAfter: retryAfter(response.Header.Get("Retry-After"))}
	}
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	if err != nil {
		return nil, cause(ctx, err)
	}
	if len(answer) > maxAnswer {
		return nil, errors.New("its answer is over 1 MiB")
	}
	return answer, nil
}

// A StatusError is an answer that is not a 2xx.
type StatusError struct {
	Status     int
	RetryAfter time.Duration // 0 if the answer does not say
}

func (e *StatusError) Error() string { return fmt.Sprintf("it answered with HTTP %d", e.Status) }

// retryAfter reads seconds or a date.
func retryAfter(value string) time.Duration {
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

func cause(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return errors.New("its TLS certificate is not trusted; add its authority through SSL_CERT_FILE")
	}
	return errors.New("it cannot be reached; check its address in the pack")
}
