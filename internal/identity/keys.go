package identity

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"toolgate.example/toolgate/internal/outbound"
)

const (
	fetchTimeout = 5 * time.Second
	fetchGap     = 10 * time.Second // between any two fetches, so that tokens cannot flood the issuer
	refreshAge   = 5 * time.Minute
	maxAge       = time.Hour
)

var errSlow = errors.New("it did not answer in time; try again")

// Keys are an issuer's public keys. They are safe for concurrent use.
type Keys struct {
	url string // empty if set is fixed

	mu             sync.Mutex
	set            *keySet
	fetched, tried time.Time
	failure        error         // of the last fetch
	fetching       chan struct{} // closed when the fetch in flight ends; nil if there is none
}

// StaticKeys reads a JWKS.
func StaticKeys(jwks []byte) (*Keys, error) {
	set, err := parseKeySet(jwks)
	if err != nil {
		return nil, err
	}
	return &Keys{set: set}, nil
}

// RemoteKeys follows the JWKS at url, from the first token on.
func RemoteKeys(url string) *Keys { return &Keys{url: url} }

// current waits for a fetch only if no keys are fit to serve.
func (k *Keys) current(ctx context.Context, now time.Time) (*keySet, error) {
	if k.url == "" {
		return k.set, nil
	}
	k.mu.Lock()
	set := k.set
	age := now.Sub(k.fetched)
	if age >= refreshAge {
		k.startFetch(now)
	}
	k.mu.Unlock()
	if set != nil && age < maxAge {
		return set, nil
	}
	return k.refreshed(ctx, now)
}

// refreshed returns the outcome of the newest fetch that the rate allows.
func (k *Keys) refreshed(ctx context.Context, now time.Time) (*keySet, error) {
	if k.url == "" {
		return k.set, nil
	}
	k.mu.Lock()
	k.startFetch(now)
	fetching := k.fetching
	k.mu.Unlock()
	if fetching != nil {
		select {
		case <-fetching:
		case <-ctx.Done():
			return nil, unavailable(errSlow)
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.failure != nil {
		return nil, unavailable(k.failure)
	}
	return k.set, nil
}

// startFetch needs k.mu held. The fetch outlives the check that started it,
// because others share it.
func (k *Keys) startFetch(now time.Time) {
	if k.fetching != nil || now.Sub(k.tried) < fetchGap {
		return
	}
	k.tried = now
	k.fetching = make(chan struct{})
	go func() {
		set, err := fetchKeySet(k.url)
		k.mu.Lock()
		defer k.mu.Unlock()
		k.failure = err
		if err == nil {
			k.fetched = now
			// An unchanged set keeps its address, and so its verified tokens.
			if k.set == nil || k.set.digest != set.digest {
				k.set = set
			}
		}
		close(k.fetching)
		k.fetching = nil
	}()
}

func fetchKeySet(url string) (*keySet, error) {
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	jwks, err := outbound.Fetch(ctx, http.MethodGet, url, http.Header{"Accept": {"application/json, application/jwk-set+json"}}, "")
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, errSlow
	}
	if err != nil {
		return nil, err
	}
	return parseKeySet(jwks)
}

func unavailable(cause error) error {
	return fmt.Errorf("%w: fetching the issuer's JWKS (identity.jwt.jwks) failed: %w", ErrUnavailable, cause)
}
